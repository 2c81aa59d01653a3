// An ElfImage's tables of symbols and relocations, entry by entry.
#include "Object/ElfLayout.h"

using namespace llvm::ELF;

namespace llperf {

size_t ElfImage::symbolCount(const ElfSection &Table) const {
  return Table.Stored.size() /
         (AddressSize == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

void ElfImage::visitSymbols(
    const ElfSection &Table, size_t First, size_t End,
    llvm::function_ref<void(const ElfSymbol &)> Visit) const {
  std::string_view Names;
  if (Table.Link < Sections.size() && Sections[Table.Link].Type == SHT_STRTAB)
    Names = Sections[Table.Link].Stored;
  withLayout(*this, [&]<typename ELFT>(ELFT) {
    auto SectionIndex = [&](const typename ELFT::Sym &Raw, size_t I) -> size_t {
      if (Raw.st_shndx < SHN_LORESERVE)
        return Raw.st_shndx;
      if (Raw.st_shndx != SHN_XINDEX || I >= WideSectionIndexes.size() / 4)
        return SHN_UNDEF;
      return entryAt<typename ELFT::Word>(WideSectionIndexes, I);
    };
    for (size_t I = First; I < End; ++I) {
      auto Raw = entryAt<typename ELFT::Sym>(Table.Stored, I);
      bool HasName = Raw.st_name < Names.size();
      ElfSymbol Symbol{HasName ? &Names[Raw.st_name] : "",
                       LinkAddress(Raw.st_value),
                       Raw.st_size,
                       nullptr,
                       Raw.getType(),
                       Raw.getBinding(),
                       !HasName && Raw.st_name != 0};
      if (size_t Index = SectionIndex(Raw, I);
          Index != SHN_UNDEF && Index < Sections.size()) {
        Symbol.Section = &Sections[Index];
        if (isRelocatable())
          Symbol.Address = Symbol.Section->Address + Raw.st_value;
      }
      Visit(Symbol);
    }
  });
}

ElfSymbol ElfImage::symbol(const ElfSection &Table, size_t Index) const {
  ElfSymbol Result;
  visitSymbols(Table, Index, Index + 1,
               [&](const ElfSymbol &Symbol) { Result = Symbol; });
  return Result;
}

std::optional<ElfSymbol>
ElfImage::symbolOf(const ElfSection &Table,
                   const ElfRelocation &Relocation) const {
  if (Table.Link >= Sections.size() ||
      Relocation.Symbol >= symbolCount(Sections[Table.Link]))
    return std::nullopt;
  return symbol(Sections[Table.Link], Relocation.Symbol);
}

void ElfImage::forEachSymbol(
    const ElfSection &Table,
    llvm::function_ref<void(const ElfSymbol &)> Visit) const {
  visitSymbols(Table, 0, symbolCount(Table), Visit);
}

void ElfImage::forEachRelocation(
    const ElfSection &Table,
    llvm::function_ref<void(const ElfRelocation &)> Visit) const {
  bool IsMips64El = Machine == EM_MIPS && AddressSize == 8 && LittleEndian;
  auto VisitAll = [&]<typename Entry>(Entry Raw) {
    for (size_t I = 0; I < Table.Stored.size() / sizeof(Entry); ++I) {
      Raw = entryAt<Entry>(Table.Stored, I);
      ElfRelocation Relocation{Raw.r_offset, Raw.getType(IsMips64El),
                               Raw.getSymbol(IsMips64El), std::nullopt};
      if constexpr (requires { Raw.r_addend; })
        Relocation.Addend = Raw.r_addend;
      Visit(Relocation);
    }
  };
  withLayout(*this, [&]<typename ELFT>(ELFT) {
    if (Table.Type == SHT_RELA)
      VisitAll(typename ELFT::Rela());
    else if (Table.Type == SHT_REL)
      VisitAll(typename ELFT::Rel());
  });
}

} // namespace llperf
