// Go's runtime needs the names of functions for its tracebacks, so even a
// stripped program keeps them, in the "pclntab". A header leads to a table of
// names, and to a sorted table of functions. https://golang.org/s/go12symtab
// gives the design, and pcHeader in Go's runtime/symtab.go today's layout.
#include "Object/GoFunctions.h"

#include "Support/ByteCursor.h"

#include "llvm/BinaryFormat/ELF.h"

namespace llperf {
namespace {

constexpr uint32_t Go116 = 0xfffffffa, Go118 = 0xfffffff0, Go120 = 0xfffffff1;

/// What functions' offsets count from. In a position-independent program the
/// header's field is left for the loader to fill in.
LinkAddress textStart(const ElfImage &Image, LinkAddress Field,
                      uint64_t Stored) {
  for (const ElfSection &Table : Image.sections())
    if (Stored == 0 && Table.Type == llvm::ELF::SHT_RELA)
      Image.forEachRelocation(Table, [&](const ElfRelocation &Relocation) {
        if (Relocation.Offset == Field.Value)
          Stored = Relocation.Addend.value_or(0);
      });
  const ElfSection *Text = Image.section(".text");
  return Stored == 0 && Text ? Text->Address : LinkAddress(Stored);
}

} // namespace

const ElfSection *goFunctionTable(const ElfImage &Image) {
  const ElfSection *Section = Image.section(".gopclntab");
  return Section ? Section : Image.section(".data.rel.ro.gopclntab");
}

bool addGoFunctions(const ImagePtr &Image, SymbolTable::Contents &Symbols) {
  const ElfSection *Section = goFunctionTable(*Image);
  if (!Section)
    return false;
  auto At = [&](uint64_t Offset) {
    return ByteCursor(Section->Stored, Image->isLittleEndian(), Offset);
  };
  unsigned Word = Image->addressSize();
  ByteCursor Header = At(0);
  uint32_t Version = Header.u32();
  if (Version != Go116 && Version != Go118 && Version != Go120)
    return false;
  Header.skip(4);
  uint64_t Count = Header.word(Word);
  Header.skip(Word);
  LinkAddress Base;
  if (Version != Go116)
    Base = textStart(*Image, Section->Address + 8 + (uint64_t(2) * Word),
                     Header.word(Word));
  std::string_view Names = terminated(At(Header.word(Word)).rest());
  Header.skip(uint64_t(3) * Word);
  uint64_t Functions = Header.word(Word);

  // Rows of a function's start and its record's offset; then the last one's
  // end.
  unsigned Cell = Version == Go116 ? Word : 4;
  ByteCursor Rows = At(Functions);
  uint64_t Start = Rows.word(Cell);
  size_t Before = Symbols.Entries.size();
  for (uint64_t I = 0; I < Count && Header && Rows; ++I) {
    ByteCursor Record = At(Functions + Rows.word(Cell) + Cell);
    uint32_t Name = Record.u32();
    uint64_t End = Rows.word(Cell);
    if (Rows && Record && Name < Names.size() && Start < End)
      Symbols.Entries.push_back(
          SymbolEntry{Base + Start, End - Start, &Names[Name]});
    Start = End;
  }
  if (!Header || !Rows)
    Image->warn(llvm::Twine(Section->Name) +
                " is damaged, so functions may have no names");
  Symbols.Owners.push_back(Image);
  return Symbols.Entries.size() != Before;
}

} // namespace llperf
