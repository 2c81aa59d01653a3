#include "Object/ElfSymbols.h"

#include "Object/GoTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm::ELF;

namespace llperf {
namespace {

/// Labels that mark a change of instruction set (`$x`, `$d`, `$t`), or that
/// only the assembler should have seen.
bool isMarker(const ElfImage &Image, std::string_view Name) {
  uint16_t Machine = Image.machine();
  if (Name.starts_with('$'))
    return Machine == EM_ARM || Machine == EM_AARCH64 || Machine == EM_RISCV;
  return Name.starts_with(".L");
}

/// Whether it is a function, a variable or a label, in memory.
bool namesAnAddress(const ElfImage &Image, const ElfSymbol &Symbol) {
  if (!Symbol.Section || !(Symbol.Section->Flags & SHF_ALLOC))
    return false;
  if (Symbol.Type == STT_NOTYPE)
    return *Symbol.Name != '\0' && !isMarker(Image, Symbol.Name);
  return Symbol.Type == STT_FUNC || Symbol.Type == STT_GNU_IFUNC ||
         Symbol.Type == STT_OBJECT;
}

void fillEntry(const ElfImage &Image, const ElfSymbol &Symbol, uint32_t File,
               SymbolEntry &Entry) {
  Entry.Start = Symbol.Address;
  Entry.Size = Symbol.Size;
  Entry.Name = Symbol.Name;
  Entry.Origin = Symbol.Binding == STB_LOCAL ? File : 0;
  Entry.Scope = Symbol.Binding == STB_WEAK    ? Binding::Weak
                : Symbol.Binding == STB_LOCAL ? Binding::Local
                                              : Binding::Global;
  Entry.IsCode =
      Symbol.Type != STT_OBJECT && (Symbol.Section->Flags & SHF_EXECINSTR);
  Entry.IsIndirect = Symbol.Type == STT_GNU_IFUNC;
  Entry.HasOwnSize = Symbol.Size != 0;
  // The low bit says that the function is in Thumb code.
  if (Image.machine() == EM_ARM &&
      (Symbol.Type == STT_FUNC || Entry.IsIndirect)) {
    Entry.IsThumb = Entry.Start.Value & 1;
    Entry.Start.Value &= ~uint64_t(1);
  }
  if (LinkRange Section = Symbol.Section->range();
      !Entry.HasOwnSize && Section.contains(Entry.Start))
    Entry.Size = Section.End - Entry.Start;
}

/// False if the image has no table of that SHT_* type.
bool addTable(const ImagePtr &Image, uint32_t Type,
              SymbolTable::Contents &Symbols) {
  const ElfSection *Table = Image->sectionOfType(Type);
  if (!Table)
    return false;
  Symbols.Owners.push_back(Image);
  uint32_t File = 0;
  bool IsDamaged = false;
  const size_t Count = Image->symbolCount(*Table);
  Image->visitSymbols(*Table, 0, Count, [&](const ElfSymbol &Symbol) {
    if (Symbol.IsDamaged) {
      IsDamaged = true;
    } else if (Symbol.Type == STT_FILE) {
      File = Symbols.Origins.size();
      Symbols.Origins.push_back(Symbol.Name);
    } else if (namesAnAddress(*Image, Symbol)) {
      fillEntry(*Image, Symbol, File, Symbols.Entries.emplace_back());
    }
  });
  if (IsDamaged)
    Image->warn(llvm::Twine(Table->Name) +
                " is damaged, so functions may have no names");
  return true;
}

/// It lies inside the verified binary, so it needs no id of its own.
bool addMiniDebugInfo(const ElfImage &Image, SymbolTable::Contents &Symbols) {
  const ElfSection *Section = Image.section(".gnu_debugdata");
  if (!Section)
    return false;
  llvm::Expected<ImagePtr> Inner = ElfImage::parse(
      MappedFile(std::string(Section->Stored)), Image.path(), BuildId());
  if (!Inner) {
    Image.warn(".gnu_debugdata is not used: " +
               llvm::toString(Inner.takeError()));
    return false;
  }
  bool HasTable = addTable(*Inner, SHT_SYMTAB, Symbols);
  for (const std::string &Why : (*Inner)->takeWarnings())
    Image.warn("in .gnu_debugdata, " + Why);
  return HasTable;
}

bool addGoFunctions(const ImagePtr &Image, SymbolTable::Contents &Symbols) {
  const std::shared_ptr<const GoTable> Table = GoTable::find(Image);
  if (!Table)
    return false;
  Symbols.Owners.push_back(Image);
  for (size_t I = 0; I < Table->size(); ++I)
    if (const auto [Range, Name, Fields] = (*Table)[I]; Name)
      Symbols.Entries.push_back({Range.Start, Range.End - Range.Start, Name});
  return true;
}

} // namespace

Soundness judgeSymbols(const ElfImage &Image) {
  const ElfSection *Table = Image.sectionOfType(SHT_SYMTAB);
  if (!Table) {
    auto IsCutOff = [](const ElfSection &Section) {
      return Section.Type == SHT_SYMTAB && Section.Size != 0;
    };
    return llvm::any_of(Image.sections(), IsCutOff) ? Soundness::Damaged
                                                    : Soundness::Absent;
  }
  bool LacksName = false;
  for (size_t I = 1, Count = Image.symbolCount(*Table); I < Count; ++I) {
    ElfSymbol Symbol = Image.symbol(*Table, I);
    if (*Symbol.Name == '\0')
      LacksName |= Symbol.Type != STT_SECTION && Symbol.Type != STT_FILE;
    else if (namesAnAddress(Image, Symbol))
      return Soundness::Usable;
  }
  return LacksName ? Soundness::Damaged : Soundness::Absent;
}

MergedSymbols readSymbols(ObjectFiles &Files) {
  MergedSymbols Result;
  SymbolTable::Contents Symbols;
  std::vector<ImagePtr> Full = Files.symbols();
  ImagePtr Binary = Full.empty() ? Files.code() : Files.primary();
  // The small table goes last, but growing for it would copy the large one.
  size_t Total = 0;
  for (const ImagePtr &Image : Full)
    Total += Image->symbolCount(*Image->sectionOfType(SHT_SYMTAB));
  if (const ElfSection *Exports =
          Binary ? Binary->sectionOfType(SHT_DYNSYM) : nullptr)
    Total += Binary->symbolCount(*Exports);
  Symbols.Entries.reserve(Total);

  for (const ImagePtr &Image : Full)
    addTable(Image, SHT_SYMTAB, Symbols);
  if (!Full.empty()) {
    Result.Source = Full.front()->path();
  } else if (Binary) {
    Result.Source = Binary->path();
    Result.IsDamaged = judgeSymbols(*Binary) == Soundness::Damaged;
    Result.IsStripped =
        !addMiniDebugInfo(*Binary, Symbols) && !addGoFunctions(Binary, Symbols);
  }
  if (Binary)
    addTable(Binary, SHT_DYNSYM, Symbols);
  Result.Table = std::make_shared<SymbolTable>(std::move(Symbols));
  return Result;
}

} // namespace llperf
