// An index. Its checksum is mended, and an input that is no index becomes a
// page of every table, so that the fuzzer gets past the checksum and zstd.
#include "Fuzzer.h"

#include "Index/IndexedFrames.h"
#include "Index/SymbolPages.h"

using namespace llperf;

static std::string indexOf(std::string_view Input) {
  std::string Bytes(Input);
  if (Input.starts_with("llperf")) {
    sealIndex(Bytes);
    return Bytes;
  }
  const ImagePtr Blank =
      ElfImage::fromOutline(MappedFile(std::string(9, '\0')), "");
  IndexFileWriter Pages;
  for (size_t Table = size_t(IndexTable::Origins); Table < IndexTableCount;
       ++Table)
    Pages.addPage(IndexTable(Table), 1, Bytes);
  return llvm::cantFail(Pages.finish({}, *Blank, {}));
}

static void touchFile(const dwarf::SourceFile *File) {
  if (File)
    for (const std::string_view Part :
         {File->Path, File->RelativePath, File->Checksum})
      touch(Part);
}

void llperf::fuzz(std::string_view Input) {
  const auto Opened = llvm::expectedToOptional(
      IndexFile::parse(MappedFile(indexOf(Input)), "index", BuildId()));
  if (!Opened)
    return;
  const std::shared_ptr<const IndexFile> &Index = *Opened;
  const std::unique_ptr<dwarf::FrameSource> Frames = index::readFrames(Index);
  std::vector<LinkAddress> Addresses =
      Frames->changesIn(LinkAddress(), UINT64_MAX);
  Addresses.resize(std::min<size_t>(Addresses.size(), 256));

  index::IndexedSymbols Symbols(Index, IndexTable::Symbols);
  for (const SymbolEntry &Entry : Symbols.table().entries()) {
    touch(Entry.Name);
    touch(Symbols.table().origin(Entry));
    if (Addresses.size() < 512)
      Addresses.push_back(Entry.Start);
  }
  const auto TouchDeclaration = [&](const dwarf::Declaration *Declared) {
    if (!Declared)
      return;
    touch(Declared->LinkageName);
    touch(Frames->qualifiedName(*Declared));
    touchFile(Declared->File);
  };
  for (const LinkAddress Where : Addresses) {
    if (const SymbolEntry *Found = Symbols.find(Where)) {
      require(Found->contains(Where));
      touch(Symbols.origin(*Found));
    }
    TouchDeclaration(Frames->variableAt(Where));
    Index->outline()->linkAddress(FileOffset(Where.Value));
  }
  for (const dwarf::Depth Wanted :
       {dwarf::Depth::NonzeroLines, dwarf::Depth::Inlines}) {
    const dwarf::FrameTable Table = Frames->lookup(Addresses, Wanted, {});
    for (size_t I = 0; I < Table.size(); ++I)
      for (const dwarf::Frame &Each : Table[I]) {
        touchFile(Each.File);
        TouchDeclaration(Each.Function);
      }
  }
}
