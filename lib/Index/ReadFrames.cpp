#include "Dwarf/Batch.h"
#include "Index/IndexedFrames.h"
#include "Index/NamePages.h"
#include "Index/RowPages.h"

namespace llperf::index {
namespace {

using dwarf::Batch;
using dwarf::Depth;
using PageReader = IndexFile::PageReader;

/// Keeps the names that it has read, but no rows: a page of those is decoded in
/// some microseconds.
class IndexedFrames final : public dwarf::FrameSource {
public:
  explicit IndexedFrames(std::shared_ptr<const IndexFile> Opened)
      : Index(std::move(Opened)), Names(*Index), OwnReader(*Index),
        Problems(Index->summary().Problems) {}

  dwarf::FrameTable lookup(std::span<const LinkAddress> Addresses, Depth Wanted,
                           Workers Threads) override;
  std::vector<LinkAddress> changesIn(LinkAddress Start, uint64_t Size) override;
  const dwarf::Declaration *variableAt(LinkAddress Address) override;

  std::string qualifiedName(const dwarf::Declaration &Entry) override {
    const std::string_view Name =
        static_cast<const IndexedDeclaration &>(Entry).QualifiedName;
    return std::string(Name.empty() ? Entry.Name : Name);
  }
  std::vector<std::string> takeProblems() override {
    for (std::string &Problem : Problems)
      Problem.insert(0, "when this index was made: ");
    return std::exchange(Problems, {});
  }

private:
  std::optional<dwarf::RangeMap::Range> rowPageOf(uint64_t Address) const;
  dwarf::Frame frameAt(const Position &At, PageReader &Reader) {
    return {.File = Names.file(At.File, Reader),
            .Line = At.Line,
            .Column = At.Column,
            .Discriminator = At.Discriminator};
  }
  void appendFrames(const RowPageReader &Rows, const Row &Found, Depth Wanted,
                    PageReader &Reader, std::vector<dwarf::Frame> &Frames);

  std::shared_ptr<const IndexFile> Index;
  IndexedNames Names;
  /// For the thread that calls.
  PageReader OwnReader;
  std::vector<std::string> Problems;
};

std::optional<dwarf::RangeMap::Range>
IndexedFrames::rowPageOf(uint64_t Address) const {
  const std::optional<size_t> Page = Index->pageWith(IndexTable::Rows, Address);
  if (!Page)
    return std::nullopt;
  const bool IsLast = *Page + 1 == Index->pageCount(IndexTable::Rows);
  return dwarf::RangeMap::Range{
      Index->key(IndexTable::Rows, *Page),
      IsLast ? UINT64_MAX : Index->key(IndexTable::Rows, *Page + 1), *Page};
}

void IndexedFrames::appendFrames(const RowPageReader &Rows, const Row &Found,
                                 Depth Wanted, PageReader &Reader,
                                 std::vector<dwarf::Frame> &Frames) {
  Position At = Wanted == Depth::NonzeroLines && Found.At.Line == 0
                    ? Found.Nonzero
                    : Found.At;
  if (Wanted != Depth::Inlines) {
    // A function may hold code that no row of a line table covers.
    if (Found.Scope != 0 && At != Position())
      Frames.push_back(frameAt(At, Reader));
    return;
  }
  for (uint32_t Number = Found.Scope; Number != 0;) {
    const Scope &Holder = Rows.scope(Number);
    dwarf::Frame &Added = Frames.emplace_back(frameAt(At, Reader));
    Added.Function = Names.declaration(Holder.Function, Reader);
    Added.Start = LinkAddress(Holder.Start);
    At = Holder.Call;
    Number = Holder.Parent;
  }
}

dwarf::FrameTable IndexedFrames::lookup(std::span<const LinkAddress> Addresses,
                                        Depth Wanted, Workers Threads) {
  constexpr size_t PagesWorthAThread = 32;

  Batch Requests(Addresses);
  const std::vector<Batch::Group> Groups =
      Requests.groupBy([&](uint64_t Address) { return rowPageOf(Address); });
  Threads = Threads.atMost(Groups.size() / PagesWorthAThread);
  std::vector<PageReader> Helpers;
  Helpers.reserve(Threads.count() - 1);
  while (Helpers.size() + 1 < Threads.count())
    Helpers.emplace_back(*Index);
  parallelFor(Threads, Groups.size(), [&](size_t Task, unsigned Worker) {
    PageReader &Reader = Worker == 0 ? OwnReader : Helpers[Worker - 1];
    const uint64_t Page = Groups[Task].Owner;
    const std::string Bytes = Reader.read(IndexTable::Rows, Page);
    RowPageReader Rows(Bytes, Index->key(IndexTable::Rows, Page));
    Requests.answer(Groups[Task], [&](Batch::Addresses Run,
                                      dwarf::FrameList &Found) {
      for (const uint64_t Address : Run) {
        appendFrames(Rows, Rows.seek(Address), Wanted, Reader, Found.Frames);
        Found.endAddress();
      }
    });
    if (Rows.isDamaged())
      Index->reportDamage();
  });
  return std::move(Requests).finish();
}

std::vector<LinkAddress> IndexedFrames::changesIn(LinkAddress Start,
                                                  uint64_t Size) {
  std::vector<LinkAddress> Changes{Start};
  const uint64_t End = Start.Value + std::min(Size, ~Start.Value);
  for (size_t Page = Index->pageWith(IndexTable::Rows, Start.Value).value_or(0);
       Page < Index->pageCount(IndexTable::Rows) &&
       Index->key(IndexTable::Rows, Page) < End;
       ++Page) {
    const std::string Bytes = OwnReader.read(IndexTable::Rows, Page);
    for (RowPageReader Rows(Bytes, Index->key(IndexTable::Rows, Page));
         Rows.nextAddress().value_or(End) < End; Rows.advance())
      if (const LinkAddress Next(Rows.nextAddress().value_or(End));
          Next > Changes.back())
        Changes.push_back(Next);
  }
  return Changes;
}

const dwarf::Declaration *IndexedFrames::variableAt(LinkAddress Address) {
  const std::optional<size_t> Page =
      Index->pageWith(IndexTable::Variables, Address.Value);
  if (!Page)
    return nullptr;
  const std::string Bytes = OwnReader.read(IndexTable::Variables, *Page);
  uint64_t Start = Index->key(IndexTable::Variables, *Page), Number = 0;
  for (ByteCursor In(Bytes, /*LittleEndian=*/true); !In.atEnd();) {
    Start += In.uleb();
    Number += In.sleb();
    if (Start == Address.Value)
      return Names.declaration(Number, OwnReader);
  }
  return nullptr;
}

} // namespace

std::unique_ptr<dwarf::FrameSource>
readFrames(std::shared_ptr<const IndexFile> Index) {
  return std::make_unique<IndexedFrames>(std::move(Index));
}

} // namespace llperf::index
