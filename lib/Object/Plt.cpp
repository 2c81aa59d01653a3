// A call into another library goes to a stub in the procedure linkage table
// (PLT), which jumps through a slot of the global offset table (GOT). Stubs
// have no symbols, but each slot has a relocation that names its target. If the
// 6 bytes at 0x1030 are `jmp *0x2fca(%rip)`, the slot is 0x4000, and a
// relocation of 0x4000 to `puts` makes the stub `puts@plt`.
//
// Stubs are decoded, since their size and order differ between linkers. LLVM's
// getPltEntries misses .plt.sec and IRELATIVE slots.
#include "Object/Plt.h"

#include "Support/ByteCursor.h"
#include "Support/Numbers.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <map>

using namespace llvm::ELF;

namespace llperf {
namespace {

class StubDecoder {
public:
  explicit StubDecoder(const ElfImage &Image) : Image(Image) {
    const ElfSection *Got = Image.section(".got.plt");
    if (!Got)
      Got = Image.section(".got");
    if (Got)
      GotBase = Got->Address.Value;
    for (const char *Name : {".rela.plt", ".rel.plt"})
      if (const ElfSection *Table = Image.section(Name))
        Image.forEachRelocation(*Table, [&](const ElfRelocation &Relocation) {
          LazySlots.push_back(Relocation.Offset);
        });
  }

  /// The alignment of stubs.
  size_t step() const { return isX86() ? 8 : 4; }

  /// The slot that a stub starting here jumps through.
  std::optional<uint64_t> slot(llvm::StringRef Code, LinkAddress Here) const {
    ByteCursor In(Code, /*LittleEndian=*/true);
    if (isX86())
      return slotOnX86(Code, Here);
    if (Image.machine() == EM_AARCH64)
      return slotOnAArch64(In, Here);
    if (Image.machine() == EM_ARM)
      return slotOnArm(In, Here);
    if (Image.machine() == EM_RISCV)
      return slotOnRiscV(In, Here);
    return std::nullopt;
  }

private:
  bool isX86() const {
    return Image.machine() == EM_X86_64 || Image.machine() == EM_386;
  }

  std::optional<uint64_t> slotOnX86(llvm::StringRef Code,
                                    LinkAddress Here) const {
    bool Is64 = Image.machine() == EM_X86_64;
    LinkAddress End = Here + Code.size();
    auto Operand = [&] { return ByteCursor(Code, true).read<int32_t>(); };
    bool HasLandingPad = Code.consume_front("\xf3\x0f\x1e\xfa") ||
                         Code.consume_front("\xf3\x0f\x1e\xfb");
    // Beside .plt.sec, the stubs of .plt only push their relocation's number.
    if (HasLandingPad && Code.consume_front("h")) {
      size_t Row = static_cast<uint32_t>(Operand()) / (Is64 ? 1 : 8);
      return Row < LazySlots.size() ? std::optional(LazySlots[Row])
                                    : std::nullopt;
    }
    // mold passes that number in a register.
    if (Code.consume_front(Is64 ? "\x41\xbb" : "\xb9"))
      Code = Code.substr(4);
    Code.consume_front("\xf2");
    if (Code.consume_front("\xff\x25"))
      return Is64 ? (End - Code.size() + 4 + Operand()).Value
                  : static_cast<uint32_t>(Operand());
    if (!Is64 && Code.consume_front("\xff\xa3"))
      return static_cast<uint32_t>(GotBase + Operand());
    return std::nullopt;
  }

  // [bti c]; adrp x16, PAGE; ldr x17, [x16, OFFSET]
  static std::optional<uint64_t> slotOnAArch64(ByteCursor In,
                                               LinkAddress Here) {
    constexpr uint32_t BranchTarget = 0xd503245f;
    uint32_t Page = In.u32();
    if (Page == BranchTarget) {
      Page = In.u32();
      Here = Here + 4;
    }
    uint32_t Load = In.u32();
    if ((Page & 0x9f00001f) != 0x90000010 || (Load & 0xffc003ff) != 0xf9400211)
      return std::nullopt;
    uint64_t Pages =
        llvm::SignExtend64<21>(((Page >> 3) & 0x1ffffc) | ((Page >> 29) & 3));
    return (((Here.Value >> 12) + Pages) << 12) + ((Load >> 7) & 0x7ff8);
  }

  // add ip, pc, #N; add ip, ip, #N (any number); ldr pc, [ip, #N]!
  static std::optional<uint64_t> slotOnArm(ByteCursor In, LinkAddress Here) {
    uint32_t Slot = Here.Value + 8, Word = In.u32();
    if (Word >> 12 != 0xe28fc)
      return std::nullopt;
    do {
      Slot += std::rotr(Word & 0xff, static_cast<int>((Word >> 7) & 0x1e));
      Word = In.u32();
    } while (Word >> 12 == 0xe28cc);
    if (Word >> 12 != 0xe5bcf)
      return std::nullopt;
    return Slot + (Word & 0xfff);
  }

  // auipc t3, HIGH; ld t3, LOW(t3)
  static std::optional<uint64_t> slotOnRiscV(ByteCursor In, LinkAddress Here) {
    uint32_t High = In.u32(), Load = In.u32();
    if ((High & 0xfff) != 0xe17 || (Load & 0xfefff) != 0xe2e03)
      return std::nullopt;
    return Here.Value + llvm::SignExtend64<32>(High & 0xfffff000) +
           llvm::SignExtend64<12>(Load >> 20);
  }

  const ElfImage &Image;
  uint64_t GotBase = 0;
  std::vector<uint64_t> LazySlots;
};

/// Names what a slot's relocation points it at.
class TargetNamer {
public:
  /// Every slot could lead to one long name, or to one pile of aliases.
  static constexpr uint64_t MostRereading = 16;

  TargetNamer(const ElfImage &Code, const SymbolTable &Symbols)
      : Code(Code), Symbols(Symbols) {}

  bool isPastLimit() const {
    return BytesRead > MostRereading * Code.bytes().size();
  }

  std::string name(const ElfSection &Table, const ElfRelocation &Relocation) {
    if (Relocation.Symbol == 0)
      return indirectName(Relocation);
    std::optional<ElfSymbol> Symbol = Code.symbolOf(Table, Relocation);
    llvm::StringRef Name = Symbol ? Symbol->Name : "";
    if (Name.empty())
      Code.warn("its dynamic symbols are damaged, so PLT stubs may have no "
                "names");
    BytesRead += Name.size();
    return Name.str();
  }

private:
  /// The function that an IRELATIVE relocation picks a version of.
  std::string indirectName(const ElfRelocation &Relocation) {
    LinkAddress Resolver(
        Relocation.Addend
            ? *Relocation.Addend
            : ByteCursor(Code.bytesAt(LinkAddress(Relocation.Offset)),
                         Code.isLittleEndian())
                  .word(Code.addressSize()));
    // Libraries give it many internal names. People know the shortest.
    std::string_view Best;
    for (const SymbolEntry &Alias : Symbols.startingAt(Resolver)) {
      BytesRead += std::strlen(Alias.Name) + 1;
      if (isPastLimit())
        break;
      if (std::string_view Name = Alias.unversionedName();
          Alias.IsIndirect && (Best.empty() || Name.size() <= Best.size()))
        Best = Name;
    }
    if (!Best.empty())
      return std::string(Best);
    return "*ABS*+" + hexText(Resolver.Value);
  }

  const ElfImage &Code;
  const SymbolTable &Symbols;
  uint64_t BytesRead = 0;
};

/// Like an unsized symbol, each reaches to the next.
SymbolEntry unsizedEntry(const ElfSection &Section, uint64_t Offset) {
  SymbolEntry Entry{Section.Address + Offset, Section.Stored.size() - Offset};
  Entry.HasOwnSize = false;
  return Entry;
}

} // namespace

bool isPltSection(const ElfSection &Section) {
  return (Section.Flags & SHF_EXECINSTR) &&
         (Section.Name == ".plt" || Section.Name == ".iplt" ||
          Section.Name.starts_with(".plt."));
}

SymbolTable readPltStubs(const ElfImage &Code, const SymbolTable &Symbols) {
  constexpr size_t LongestStub = 32, ShortestStub = 8;
  StubDecoder Decoder(Code);
  SymbolTable::Contents Stubs;
  std::multimap<uint64_t, SymbolEntry> BySlot;
  for (const ElfSection &Section : Code.sections()) {
    if (!isPltSection(Section))
      continue;
    // What precedes the first stub takes the section's name.
    Stubs.Entries.push_back(unsizedEntry(Section, 0));
    Stubs.Entries.back().Name = Stubs.keep(Section.Name);
    for (size_t At = 0; At < Section.Stored.size();) {
      std::optional<uint64_t> Slot = Decoder.slot(
          Section.Stored.substr(At, LongestStub), Section.Address + At);
      if (Slot)
        BySlot.emplace(*Slot, unsizedEntry(Section, At));
      At += Slot ? ShortestStub : Decoder.step();
    }
  }

  TargetNamer Targets(Code, Symbols);
  for (const ElfSection &Table : Code.sections()) {
    if (BySlot.empty() || !(Table.Flags & SHF_ALLOC))
      continue;
    Code.forEachRelocation(Table, [&](const ElfRelocation &Relocation) {
      auto [First, End] = BySlot.equal_range(Relocation.Offset);
      if (First == End || Targets.isPastLimit())
        return;
      std::string Target = Targets.name(Table, Relocation);
      if (Target.empty())
        return;
      const char *Name = Stubs.keep(Target + "@plt");
      for (auto &[Slot, Stub] : llvm::make_range(First, End))
        Stubs.Entries.emplace_back(Stub).Name = Name;
      BySlot.erase(First, End);
    });
  }
  if (Targets.isPastLimit()) {
    Code.warn("its PLT stubs have no names, since those add up to more than "
              "the limit of " +
              llvm::Twine(TargetNamer::MostRereading) + " times its size");
    return {};
  }
  return SymbolTable(std::move(Stubs), SymbolTable::Aliases::Last);
}

} // namespace llperf
