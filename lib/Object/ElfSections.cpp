// Sections that an ELF file does not describe as they are in memory: those of a
// file without section headers, and those of a relocatable one.
#include "Object/ElfImage.h"
#include "Support/ByteCursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <map>

using namespace llvm::ELF;

namespace llperf {
namespace {

/// Only a table of hashes tells how many dynamic symbols there are. GNU's has
/// a chain of words for each bucket, with the low bit set in the last.
uint64_t countDynamicSymbols(const ElfImage &Image,
                             std::map<uint64_t, uint64_t> &Tags) {
  const auto TableAt = [&](uint64_t Tag) {
    return ByteCursor(Image.bytesAt(LinkAddress(Tags[Tag])),
                      Image.isLittleEndian());
  };
  if (!Tags.contains(DT_GNU_HASH)) {
    ByteCursor Table = TableAt(DT_HASH);
    Table.skip(4);
    return Tags[DT_HASH] ? Table.u32() : 0;
  }
  ByteCursor Table = TableAt(DT_GNU_HASH);
  const uint64_t Buckets = Table.u32(), Unhashed = Table.u32();
  const uint64_t FilterWords = Table.u32();
  Table.skip(4 + FilterWords * Image.addressSize());
  uint64_t Last = 0;
  for (uint64_t I = 0; I < Buckets && Table; ++I)
    Last = std::max<uint64_t>(Last, Table.u32());
  if (Last < Unhashed)
    return Unhashed;
  for (Table.skip(4 * (Last - Unhashed)); Table && Table.u32() % 2 == 0;)
    ++Last;
  return Last + 1;
}

bool isResidentCode(const ElfSection &Section) {
  return Section.isCode() && !Section.Name.starts_with(".init");
}

/// The calls of a module's code that may need a stub to reach their targets.
/// Nothing if the file has lost its relocations.
std::optional<uint64_t> countFarCalls(const ElfImage &Module) {
  std::optional<uint64_t> Count;
  for (const ElfSection &Table : Module.sections()) {
    if (Table.Type != SHT_RELA || Table.Info >= Module.sections().size() ||
        !isResidentCode(Module.sections()[Table.Info]))
      continue;
    Count = Count.value_or(0);
    std::set<std::pair<uint32_t, uint32_t>> Targets;
    Module.forEachRelocation(Table, [&](const ElfRelocation &Call) {
      if (Call.Type != R_AARCH64_CALL26 && Call.Type != R_AARCH64_JUMP26)
        return;
      const std::optional<ElfSymbol> Callee = Module.symbolOf(Table, Call);
      if (!Callee || !Callee->Section || Callee->Section->Index != Table.Info)
        *Count +=
            Call.Addend != 0 || Targets.emplace(Call.Type, Call.Symbol).second;
    });
  }
  return Count || !Module.hasCode() ? Count : 0;
}

/// ftrace had a second stub from Linux 5.5 to 6.1.
uint64_t countFtraceStubs(const ElfImage &Module) {
  const ElfSection *Info = Module.section(".modinfo");
  llvm::StringRef Release =
      llvm::StringRef(Info ? Info->Stored : "").split("vermagic=").second;
  std::pair<unsigned, unsigned> Version;
  const bool IsKnown = !Release.consumeInteger(10, Version.first) &&
                       Release.consume_front(".") &&
                       !Release.consumeInteger(10, Version.second);
  return IsKnown && Version >= std::pair(5U, 5U) && Version <= std::pair(6U, 1U)
             ? 2
             : 1;
}

} // namespace

void ElfImage::makeUpSections() {
  LacksSectionHeaders = true;
  const auto Add = [&](ElfSection Made) {
    Made.Index = Sections.size();
    Made.Flags |= SHF_ALLOC;
    Made.Stored = bytesAt(Made.Address).substr(0, Made.Size);
    return Sections.emplace_back(Made).Index;
  };
  Sections.emplace_back();
  for (const ElfSegment &Next : Segments)
    if (Next.Type == PT_LOAD)
      Add({.Type = SHT_PROGBITS,
           .Flags = Next.Flags & PF_X ? uint64_t(SHF_EXECINSTR) : 0,
           .Address = Next.Address,
           .Size = Next.MemorySize});
  const ElfSegment *Dynamic = segment(PT_DYNAMIC);
  if (!Dynamic)
    return;
  std::map<uint64_t, uint64_t> Tags;
  ByteCursor In(bytesAt(Dynamic->Address).substr(0, Dynamic->FileSize),
                LittleEndian);
  while (const uint64_t Tag = In.word(AddressSize))
    Tags.try_emplace(Tag, In.word(AddressSize));
  if (!Tags.contains(DT_SYMTAB) || !Tags.contains(DT_STRTAB))
    return;
  const uint32_t Names = Add({.Name = ".dynstr",
                              .Type = SHT_STRTAB,
                              .Address = LinkAddress(Tags[DT_STRTAB]),
                              .Size = Tags[DT_STRSZ]});
  const uint32_t Symbols =
      Add({.Name = ".dynsym",
           .Type = SHT_DYNSYM,
           .Link = Names,
           .Address = LinkAddress(Tags[DT_SYMTAB]),
           .Size = countDynamicSymbols(*this, Tags) *
                   (AddressSize == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym))});
  Add({.Name = ".rela.dyn",
       .Type = SHT_RELA,
       .Link = Symbols,
       .Address = LinkAddress(Tags[DT_RELA]),
       .Size = Tags[DT_RELASZ]});
}

// On several machines a module has sections of one byte that the kernel grows
// to hold stubs. GNU ld puts them after the code, and lld before it, which
// moves the code. See module_frob_arch_sections in Linux.
void ElfImage::growStubSections() {
  constexpr uint64_t StubSize = 12, CacheLine = 64;
  const auto Stubs = llvm::find_if(
      Sections, [](const ElfSection &Each) { return Each.Name == ".plt"; });
  if (Stubs == Sections.end() || Stubs->Size > 1)
    return;
  const std::optional<uint64_t> Calls =
      Machine == EM_AARCH64 ? countFarCalls(*this) : std::nullopt;
  if (!Calls && std::any_of(Stubs + 1, Sections.end(), [](const auto &Each) {
        return isResidentCode(Each) && Each.Size > 1;
      }))
    warn("the kernel puts stubs before its code, and this file does not tell "
         "how many, so names may be wrong; use the kernel's list with "
         "--kallsyms");
  if (Machine != EM_AARCH64)
    return;
  for (ElfSection &Section : Sections) {
    const bool IsPlt = &Section == &*Stubs;
    if (!IsPlt && Section.Name != ".text.ftrace_trampoline")
      continue;
    Section.Flags = SHF_ALLOC | SHF_EXECINSTR;
    Section.Alignment = IsPlt ? CacheLine : 4;
    Section.Size =
        StubSize * (IsPlt ? Calls.value_or(0) + 1 : countFtraceStubs(*this));
  }
}

// See layout_sections in Linux. Only the resident code has its true place: from
// Linux 6.4, each other kind of section lies in memory of its own.
void ElfImage::layOutSections() {
  growStubSections();
  uint64_t Next = 0;
  for (bool Resident : {true, false}) {
    ResidentCodeSize = Next;
    for (ElfSection &Section : Sections) {
      if (!(Section.Flags & SHF_ALLOC) || Resident != isResidentCode(Section))
        continue;
      if (llvm::isPowerOf2_64(Section.Alignment))
        Next = (Next + Section.Alignment - 1) & -Section.Alignment;
      Section.Address = LinkAddress(Next);
      Next += Section.Size;
    }
  }
}

} // namespace llperf
