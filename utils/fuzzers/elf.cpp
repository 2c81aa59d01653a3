// An ELF file: its symbols, links and DWARF. The file also stands in for those
// that it refers to, and seeds hold sections of both.
#include "Fuzzer.h"

#include "Dwarf/DebugInfo.h"
#include "Object/Archive.h"
#include "Object/ElfSymbols.h"
#include "Object/GoTable.h"
#include "Object/Plt.h"

#include <algorithm>
#include <utility>

using namespace llperf;

namespace {

/// Some of the code, and where some symbols start.
std::vector<LinkAddress> addressesOf(const ElfImage &Image,
                                     const SymbolTable &Symbols) {
  constexpr size_t MostAddresses = 128, StepsInRange = 24;
  std::vector<LinkAddress> Found;
  for (LinkRange Range : Image.executableRanges())
    for (size_t Step = 0; Step < StepsInRange && Found.size() < MostAddresses;
         ++Step)
      Found.push_back(Range.Start +
                      (Range.End - Range.Start) / StepsInRange * Step);
  for (const SymbolEntry &Entry : Symbols.entries())
    if (Found.size() < 2 * MostAddresses)
      Found.push_back(Entry.Start);
  return Found;
}

void touchFile(const dwarf::SourceFile *File) {
  if (!File)
    return;
  touch(File->Path);
  touch(File->RelativePath);
  touch(File->Checksum);
}

void touchDeclaration(dwarf::DebugInfo &Dwarf,
                      const dwarf::Declaration *Declared) {
  if (!Declared)
    return;
  touch(Declared->LinkageName);
  touchFile(Declared->File);
  Dwarf.qualifiedName(*Declared);
}

void readDwarf(const ImagePtr &Image, std::span<const LinkAddress> Addresses) {
  dwarf::DebugInfo Dwarf(
      Image, {.OpenSupplement = [&](const std::string &,
                                    const BuildId &) { return Image; },
              .OpenSplit = [&](const std::string &) { return Image; },
              .PackagePaths = {"package"},
              .Go = GoTable::find(Image)});
  for (dwarf::Depth Wanted : {dwarf::Depth::Lines, dwarf::Depth::NonzeroLines,
                              dwarf::Depth::Inlines}) {
    dwarf::FrameTable Table = Dwarf.lookup(Addresses, Wanted, {});
    require(Table.size() == Addresses.size());
    for (size_t I = 0; I < Table.size(); ++I)
      for (const dwarf::Frame &Each : Table[I]) {
        touchFile(Each.File);
        touchDeclaration(Dwarf, Each.Function);
      }
  }
  // Often enough for a large function to keep its tree.
  for (LinkAddress Where :
       Addresses.last(std::min<size_t>(Addresses.size(), 12))) {
    touchDeclaration(Dwarf, Dwarf.functionAt(Where));
    touchDeclaration(Dwarf, Dwarf.variableAt(Where));
    Dwarf.changesIn(Where, 64);
  }
  Dwarf.allChanges({});
  Dwarf.takeProblems();
}

} // namespace

void llperf::fuzz(std::string_view Input) {
  for (const ArchiveMember &Member : elfMembers(Input))
    require(Member.Offset + Member.Size <= Input.size());
  ScratchFile File(Input);
  ObjectFiles Files(std::make_shared<SearchContext>(SearchOptions()),
                    {.Path = File.path(), .PathIsLocal = true});
  ImagePtr Image = Files.primary();
  if (!Image)
    return;

  MergedSymbols Symbols = readSymbols(Files);
  SymbolTable Stubs = readPltStubs(*Image, *Symbols.Table);
  std::vector<LinkAddress> Addresses = addressesOf(*Image, *Symbols.Table);
  for (LinkAddress Where : Addresses) {
    for (const SymbolTable *Table :
         {Symbols.Table.get(), &std::as_const(Stubs)})
      if (const SymbolEntry *Found = Table->find(Where)) {
        require(Found->contains(Where));
        touch(Found->Name);
        touch(Table->origin(*Found));
      }
    touch(Image->bytesAt(Where).substr(0, 16));
    Image->linkAddress(FileOffset(Where.Value));
  }
  readDwarf(Image, Addresses);
  Files.takeProblems();
}
