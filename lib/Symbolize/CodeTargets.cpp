#include "Symbolize/CodeTargets.h"

#include "Symbolize/ObjectNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <array>

using namespace llvm::ELF;
using llvm::SignExtend64;
using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

namespace llperf {

/// Count bits of Word, from bit First up.
static uint32_t field(uint32_t Word, unsigned First, unsigned Count) {
  return (Word >> First) & ((1U << Count) - 1);
}

TargetFinder::TargetFinder(Module &Names, const ElfImage &Image,
                           std::string_view ObjectName, ProfileStrings &Strings)
    : Names(Names), Image(Image), ObjectName(ObjectName), Strings(Strings) {
  std::span<const ElfSection> Sections = Image.sections();
  const dwarf::RangeMap Slots =
      sectionRanges(Image, [](const ElfSection &Section) {
        return Section.Name.starts_with(".got");
      });
  for (const ElfSection &Table : Sections) {
    bool IsOfCode = Image.isRelocatable() && Table.Info < Sections.size() &&
                    (Sections[Table.Info].Flags & SHF_EXECINSTR);
    if (!IsOfCode && !(Table.Flags & SHF_ALLOC))
      continue;
    LinkAddress Base = IsOfCode ? Sections[Table.Info].Address : LinkAddress();
    Image.forEachRelocation(Table, [&](const ElfRelocation &Entry) {
      LinkAddress Where = Base + Entry.Offset;
      if (IsOfCode || Slots.find(Where.Value))
        Relocations.emplace(Where, Relocation{&Table, Entry});
    });
  }
}

std::optional<ElfSymbol> TargetFinder::symbolOf(const Relocation &Each) const {
  return Each.Entry.Symbol == 0 ? std::nullopt
                                : Image.symbolOf(*Each.Table, Each.Entry);
}

std::optional<CodeTarget> TargetFinder::targetAt(LinkAddress Where,
                                                 bool IsCode) {
  if (auto Slot = Relocations.find(Where);
      Slot != Relocations.end() && !Image.isRelocatable()) {
    std::string_view Name;
    if (std::optional<ElfSymbol> Imported = symbolOf(Slot->second))
      Name = Imported->Name;
    else if (std::optional<int64_t> Address = Slot->second.Entry.Addend)
      if (const SymbolEntry *Local = Names.symbolAt(LinkAddress(*Address)))
        Name = Local->unversionedName();
    if (!Name.empty())
      return CodeTarget{Where, 1, Strings.intern(std::string(Name) + "@got")};
  }
  if (const SymbolEntry *Entry = Names.symbolAt(Where))
    return CodeTarget{Entry->Start, Entry->Size,
                      Strings.intern(Entry->unversionedName())};
  if (std::optional<LinkRange> Range =
          IsCode ? Names.unnamedFunctionAt(Where) : std::nullopt)
    return CodeTarget{Range->Start, Range->End - Range->Start,
                      Strings.intern(strippedName(ObjectName, Range->Start))};
  return std::nullopt;
}

void TargetFinder::addTarget(LinkAddress Where, bool IsCode) {
  if (Image.addressSize() == 4)
    Where.Value = static_cast<uint32_t>(Where.Value);
  if (std::optional<CodeTarget> Target = targetAt(Where, IsCode))
    Found.emplace(Target->Start, *Target);
}

void TargetFinder::addReference(CodePart &Part, size_t Offset,
                                LinkAddress Where) {
  if (std::optional<CodeTarget> Target =
          Image.isRelocatable() ? std::nullopt : targetAt(Where, false))
    Part.References.push_back({static_cast<uint32_t>(Offset), Target->Name,
                               static_cast<int64_t>(Where - Target->Start)});
}

void TargetFinder::addRelocations(CodePart &Part, InstructionSet Machine) {
  for (auto It = Relocations.lower_bound(Part.Start);
       It != Relocations.end() && It->first - Part.Start < Part.Bytes.size();
       ++It) {
    const auto &[Where, Each] = *It;
    std::optional<ElfSymbol> Symbol = symbolOf(Each);
    if (!Symbol)
      continue;
    int64_t Addend = Each.Entry.Addend.value_or(0);
    // These count from the end of the field, where most instructions end.
    if (Machine == InstructionSet::X86_64 &&
        llvm::is_contained({R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_GOTPCREL,
                            R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX},
                           Each.Entry.Type))
      Addend = static_cast<int64_t>(Addend + uint64_t(4));
    std::string_view Name = Symbol->Name;
    if (Symbol->Type == STT_SECTION && Symbol->Section) {
      LinkAddress Target = Symbol->Address + Addend;
      const SymbolEntry *Entry =
          Each.Entry.Addend && Symbol->Section->range().contains(Target)
              ? Names.symbolAt(Target)
              : nullptr;
      Name = Entry ? Entry->Name : Symbol->Section->Name;
      Addend = Entry ? static_cast<int64_t>(Target - Entry->Start) : Addend;
    }
    Part.References.push_back({static_cast<uint32_t>(Where - Part.Start),
                               Strings.intern(Name), Addend});
  }
}

void TargetFinder::scanX86(const CodePart &Part, bool Is64Bit) {
  std::string_view Code = Part.Bytes;
  const bool HasFixedAddresses = Image.type() == ET_EXEC;
  std::span<const SymbolEntry> Symbols = Names.symbols().entries();
  auto AddJump = [&](LinkAddress Target) {
    if (Target - Part.Start >= Part.Size)
      addTarget(Target, true);
  };
  for (size_t At = 1; At < Code.size(); ++At) {
    const uint8_t Before = Code[At - 1];
    if (Before == 0xeb || (Before & 0xf0) == 0x70)
      AddJump(Part.Start + At + 1 + static_cast<int8_t>(Code[At]));
    if (Code.size() - At < 4)
      continue;
    const int64_t Value = static_cast<int32_t>(read32le(&Code[At]));
    const LinkAddress Relative = Part.Start + At + 4 + Value;
    if (Before == 0xe8 || Before == 0xe9 ||
        (At > 1 && Code[At - 2] == 0x0f && (Before & 0xf0) == 0x80))
      AddJump(Relative);
    // A displacement from %rip, which an immediate of these sizes may follow.
    if (Is64Bit && (Before & 0xc7) == 0x05)
      for (unsigned Immediate : {0, 1, 2, 4})
        addTarget(Relative + Immediate, false);
    const LinkAddress Absolute(Is64Bit ? Value : static_cast<uint32_t>(Value));
    if (HasFixedAddresses && !Symbols.empty() &&
        Absolute >= Symbols.front().Start &&
        Absolute < Symbols.back().Start + Symbols.back().Size)
      addTarget(Absolute, false);
  }
}

void TargetFinder::scanAArch64(CodePart &Part) {
  // What adrp put in each register, or zero once that may have changed.
  std::array<uint64_t, 32> Pages{};
  for (size_t At = 0; At + 4 <= Part.Bytes.size(); At += 4) {
    const uint32_t Word = read32le(&Part.Bytes[At]);
    const LinkAddress Here = Part.Start + At;
    const uint64_t Page = Pages[field(Word, 5, 5)];
    const int64_t Near = SignExtend64<21>(field(Word, 5, 19) << 2);
    const int64_t Split = Near | field(Word, 29, 2);
    uint64_t &Written = Pages[field(Word, 0, 5)];
    if ((Word & 0x7c000000) == 0x14000000) { // b, bl
      addTarget(Here + SignExtend64<28>(Word << 2), true);
      // A call may change the first nineteen registers.
      std::fill_n(Pages.begin(), 19, 0);
    } else if ((Word & 0x7e000000) == 0x36000000) { // tbz, tbnz
      addTarget(Here + SignExtend64<16>(Near), true);
    } else if ((Word & 0x7e000000) == 0x34000000 ||
               Word >> 24 == 0x54) { // cbz, cbnz, b.cond
      addTarget(Here + Near, true);
    } else if ((Word & 0x9f000000) == 0x90000000) { // adrp
      Written = ((Here.Value >> 12) + Split) << 12;
    } else {
      const bool IsAccess = (Word & 0x3b000000) == 0x39000000;
      const bool IsVector = IsAccess && field(Word, 26, 1);
      if ((Word & 0x9f000000) == 0x10000000) // adr
        addTarget(Here + Split, false);
      else if ((Word & 0x3b000000) == 0x18000000) // ldr of a literal
        addTarget(Here + Near, false);
      else if (Page && Word >> 22 == 0x244) // add
        addReference(Part, At, LinkAddress(Page + field(Word, 10, 12)));
      else if (Page && IsAccess)
        addReference(Part, At,
                     LinkAddress(Page + (field(Word, 10, 12)
                                         << (IsVector && field(Word, 23, 1)
                                                 ? 4
                                                 : field(Word, 30, 2)))));
      if (!IsVector && !(IsAccess && field(Word, 22, 2) == 0))
        Written = 0;
    }
  }
}

void TargetFinder::scanArm(const CodePart &Part) {
  for (size_t At = 0; At + 4 <= Part.Bytes.size(); At += 4) {
    const uint32_t Word = read32le(&Part.Bytes[At]);
    const uint32_t Half = Word >> 25 == 0x7d ? field(Word, 24, 1) << 1 : 0;
    if (field(Word, 25, 3) == 5) // b, bl, blx
      addTarget(Part.Start + At + 8 + SignExtend64<26>(Word << 2 | Half), true);
  }
}

void TargetFinder::scanThumb(const CodePart &Part) {
  for (size_t At = 0; At + 4 <= Part.Bytes.size(); At += 2) {
    const uint32_t High = read16le(&Part.Bytes[At]),
                   Low = read16le(&Part.Bytes[At + 2]);
    if (High >> 11 != 0x1e || !(Low & 0x8000) ||
        !(Low & 0x5000)) // b.w, bl, blx
      continue;
    const uint32_t Sign = field(High, 10, 1);
    const uint32_t Distance = Sign << 24 |
                              (field(Low, 13, 1) ^ Sign ^ 1) << 23 |
                              (field(Low, 11, 1) ^ Sign ^ 1) << 22 |
                              field(High, 0, 10) << 12 | field(Low, 0, 11) << 1;
    const uint64_t Next =
        (Part.Start.Value + At + 4) & ~uint64_t(Low & 0x1000 ? 0 : 3);
    addTarget(LinkAddress(Next + SignExtend64<25>(Distance)), true);
  }
}

void TargetFinder::scanRiscV(CodePart &Part) {
  std::string_view Code = Part.Bytes;
  for (size_t At = 0; At + 4 <= Code.size();
       At += (Code[At] & 3) == 3 ? 4 : 2) {
    const uint32_t Word = read32le(&Code[At]);
    const LinkAddress Here = Part.Start + At;
    if (field(Word, 0, 7) == 0x6f) // jal
      addTarget(Here + SignExtend64<21>(
                           field(Word, 31, 1) << 20 | field(Word, 12, 8) << 12 |
                           field(Word, 20, 1) << 11 | field(Word, 21, 10) << 1),
                true);
    if (field(Word, 0, 7) != 0x17 || At + 8 > Code.size()) // auipc
      continue;
    const uint32_t Next = read32le(&Code[At + 4]);
    const bool IsLoadOrCall =
        field(Next, 0, 7) == 0x03 || field(Next, 0, 7) == 0x67;
    const bool IsAdd = (Next & 0x707f) == 0x13;
    if ((IsLoadOrCall || IsAdd) && field(Next, 15, 5) == field(Word, 7, 5))
      addReference(Part, At + 4,
                   Here + SignExtend64<32>(Word & 0xfffff000) +
                       SignExtend64<12>(Next >> 20));
  }
}

void TargetFinder::addTo(FunctionCode &Code) {
  Found.clear();
  for (CodePart &Part : Code.Parts) {
    if (Image.isRelocatable())
      addRelocations(Part, Code.Machine);
    switch (Code.Machine) {
    case InstructionSet::X86:
    case InstructionSet::X86_64:
      scanX86(Part, Code.Machine == InstructionSet::X86_64);
      break;
    case InstructionSet::AArch64:
      scanAArch64(Part);
      break;
    case InstructionSet::Arm:
      scanArm(Part);
      break;
    case InstructionSet::Thumb:
      scanThumb(Part);
      break;
    case InstructionSet::RiscV32:
    case InstructionSet::RiscV64:
      scanRiscV(Part);
      break;
    case InstructionSet::Unknown:
      break;
    }
  }
  for (const CodePart &Part : Code.Parts)
    Found.erase(Part.Start);
  llvm::append_range(Code.Targets, llvm::make_second_range(Found));
}

} // namespace llperf
