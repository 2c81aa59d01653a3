#include "Index/NamePages.h"

#include "Support/ByteCursor.h"
#include "Support/ByteWriter.h"

namespace llperf::index {

static constexpr uint32_t InPage = 128;

void NamePageWriter::endPage(Table &Of) {
  Out.addPage(Of.Which, llvm::alignDown(Of.ByContent.size() - 1, InPage) + 1,
              std::exchange(Of.Page, {}));
}

uint32_t NamePageWriter::intern(Table &Into, std::string &&Encoded) {
  const auto [Known, IsNew] =
      Into.ByContent.try_emplace(std::move(Encoded), Into.ByContent.size() + 1);
  if (IsNew) {
    Into.Page += Known->first;
    if (Known->second % InPage == 0)
      endPage(Into);
  }
  return Known->second;
}

uint32_t NamePageWriter::number(const dwarf::SourceFile *File) {
  if (!File)
    return 0;
  uint32_t &Known = Files.BySource[File];
  if (Known == 0) {
    // The relative path is the end of the whole one.
    ByteWriter Item;
    Item.sized(File->Path).uleb(File->RelativePath.size());
    Known = intern(Files, std::move(Item.sized(File->Checksum).Bytes));
  }
  return Known;
}

uint32_t NamePageWriter::number(const dwarf::Declaration *Declared) {
  if (!Declared)
    return 0;
  uint32_t &Known = Declarations.BySource[Declared];
  if (Known == 0) {
    const std::string Qualified =
        Declared->LinkageName.empty() ? Source.qualifiedName(*Declared) : "";
    ByteWriter Item;
    Item.cString(Declared->LinkageName).cString(Declared->Name);
    Item.cString(Qualified == Declared->Name ? "" : Qualified);
    Item.uleb(number(Declared->File));
    Item.uleb(uint64_t(Declared->Line) << 1 | Declared->FileIsImplicit);
    Known = intern(Declarations, std::move(Item.Bytes));
  }
  return Known;
}

void NamePageWriter::finish() {
  for (Table *Each : {&Files, &Declarations})
    if (!Each->Page.empty())
      endPage(*Each);
}

template <typename T, typename Decoder>
const T *IndexedNames::item(std::vector<Slot<T>> &Slots, IndexTable Which,
                            uint32_t Number, IndexFile::PageReader &Reader,
                            Decoder Decode) {
  if (Number-- == 0)
    return nullptr;
  const size_t PageNumber = Number / InPage;
  const Page<T> *Known = nullptr;
  if (PageNumber < Slots.size())
    Known = Slots[PageNumber].load(std::memory_order_acquire);
  if (PageNumber < Slots.size() && !Known) {
    auto Fresh = std::make_unique<Page<T>>();
    Fresh->Text = Reader.read(Which, PageNumber);
    Fresh->Items.reserve(InPage);
    for (ByteCursor In(Fresh->Text, /*LittleEndian=*/true);
         !In.atEnd() && Fresh->Items.size() < InPage;)
      Fresh->Items.push_back(Decode(In));
    if (Slots[PageNumber].compare_exchange_strong(Known, Fresh.get()))
      Known = Fresh.release();
  }
  if (Known && Number % InPage < Known->Items.size())
    return &Known->Items[Number % InPage];
  Index.reportDamage();
  return nullptr;
}

const dwarf::SourceFile *IndexedNames::file(uint32_t Number,
                                            IndexFile::PageReader &Reader) {
  return item(Files, IndexTable::SourceFiles, Number, Reader,
              [](ByteCursor &In) {
                const llvm::StringRef Path = In.take(In.uleb());
                const llvm::StringRef Relative = Path.take_back(In.uleb());
                return dwarf::SourceFile{Path, Relative, In.take(In.uleb())};
              });
}

const IndexedDeclaration *
IndexedNames::declaration(uint32_t Number, IndexFile::PageReader &Reader) {
  return item(Declarations, IndexTable::Declarations, Number, Reader,
              [&](ByteCursor &In) {
                IndexedDeclaration Item;
                Item.LinkageName = In.cString();
                Item.Name = In.cString();
                Item.QualifiedName = In.cString();
                Item.File = file(In.uleb(), Reader);
                const uint64_t Line = In.uleb();
                Item.Line = Line >> 1;
                Item.FileIsImplicit = Line & 1;
                return Item;
              });
}

} // namespace llperf::index
