// A page holds a run of the sorted table. In front of those it borrows the
// earlier symbols that reach into its addresses, so it answers by itself. If f
// lies from 0x1000 to 0x9000, and a page starts with a local symbol at 0x5000,
// then that page has a copy of f too.
#include "Index/SymbolPages.h"

#include "Support/ByteCursor.h"
#include "Support/ByteWriter.h"

namespace llperf::index {
namespace {

/// The two bits below these hold the Binding.
enum SymbolFlag : uint8_t {
  HasOwnSize = 1 << 2,
  IsCode = 1 << 3,
  IsIndirect = 1 << 4,
  IsThumb = 1 << 5,
};

void encode(const SymbolEntry &Entry, LinkAddress &LastStart, ByteWriter &Out) {
  Out.uleb(Entry.Start - std::exchange(LastStart, Entry.Start));
  Out.uleb(Entry.Size).uleb(Entry.Origin);
  Out.uleb(uint8_t(Entry.Scope) | (Entry.HasOwnSize ? HasOwnSize : 0) |
           (Entry.IsCode ? IsCode : 0) | (Entry.IsIndirect ? IsIndirect : 0) |
           (Entry.IsThumb ? IsThumb : 0));
}

/// Those before First that can be found at an address from there up to End,
/// outermost first.
std::vector<const SymbolEntry *> reachingInto(const SymbolTable &Table,
                                              size_t First, LinkAddress End) {
  std::vector<const SymbolEntry *> Found;
  for (const SymbolEntry *Entry = First ? &Table.entries()[First - 1] : nullptr;
       Entry; Entry = Table.outer(*Entry)) {
    if (Entry->contains(Table.entries()[First].Start))
      Found.push_back(Entry);
    if (Entry->Start + Entry->Size >= End)
      break;
  }
  std::ranges::reverse(Found);
  return Found;
}

} // namespace

void writeSymbols(const SymbolTable &Table, IndexTable Which,
                  IndexFileWriter &Out) {
  constexpr size_t InPage = 256, EnoughText = 1 << 20;

  const std::span<const SymbolEntry> All = Table.entries();
  for (size_t First = 0, End = 0; First < All.size() && !Out.isTooLarge();
       First = End) {
    // The names go last, since like compresses better beside like.
    ByteWriter Numbers, Names;
    for (; End < All.size() && End - First < InPage &&
           Names.Bytes.size() < EnoughText;
         ++End)
      Names.cString(All[End].Name);
    const std::vector<const SymbolEntry *> Borrowed = reachingInto(
        Table, First, End < All.size() ? All[End].Start : LinkAddress(~0ULL));
    ByteWriter BorrowedNames;
    LinkAddress LastStart;
    for (const SymbolEntry *Entry : Borrowed) {
      encode(*Entry, LastStart, Numbers);
      BorrowedNames.cString(Entry->Name);
    }
    for (const SymbolEntry &Entry : All.subspan(First, End - First))
      encode(Entry, LastStart, Numbers);
    ByteWriter Page;
    Page.uleb(Borrowed.size()).sized(Numbers.Bytes);
    Page.Bytes.append(BorrowedNames.Bytes).append(Names.Bytes);
    Out.addPage(Which, All[First].Start.Value, std::move(Page.Bytes));
  }
}

void writeOrigins(const SymbolTable &Table, IndexFileWriter &Out) {
  ByteWriter Page;
  for (const char *Name : Table.origins())
    Page.cString(Name);
  Out.addPage(IndexTable::Origins, 0, std::move(Page.Bytes));
}

void IndexedSymbols::decode(size_t Page, bool WithBorrowed,
                            SymbolTable::Contents &Into) {
  const auto Text = std::make_shared<std::string>(Reader.read(Which, Page));
  Into.Owners.push_back(Text);
  ByteCursor Names(*Text, /*LittleEndian=*/true);
  const uint64_t Borrowed = Names.uleb();
  ByteCursor Numbers(Names.take(Names.uleb()), /*LittleEndian=*/true);
  LinkAddress Start;
  for (uint64_t Number = 0; !Numbers.atEnd() && Names; ++Number) {
    Start = Start + Numbers.uleb();
    const uint64_t Size = Numbers.uleb(), Origin = Numbers.uleb();
    const uint64_t Flags = Numbers.uleb();
    const SymbolEntry Entry{.Start = Start,
                            .Size = Size,
                            .Name = Names.cString().data(),
                            .Origin = static_cast<uint32_t>(Origin),
                            .Scope = Binding(Flags % HasOwnSize),
                            .HasOwnSize = (Flags & HasOwnSize) != 0,
                            .IsCode = (Flags & IsCode) != 0,
                            .IsIndirect = (Flags & IsIndirect) != 0,
                            .IsThumb = (Flags & IsThumb) != 0};
    if (WithBorrowed || Number >= Borrowed)
      Into.Entries.push_back(Entry);
  }
  if (!Numbers || !Names)
    Index->reportDamage();
}

const SymbolEntry *IndexedSymbols::find(LinkAddress Where) {
  const std::optional<size_t> Page = Index->pageWith(Which, Where.Value);
  if (!Page)
    return nullptr;
  std::unique_ptr<SymbolTable> &Known = Pages[*Page];
  if (!Known) {
    SymbolTable::Contents Symbols;
    decode(*Page, /*WithBorrowed=*/true, Symbols);
    // The aliases were ranked before they were written.
    Known = std::make_unique<SymbolTable>(std::move(Symbols),
                                          SymbolTable::Aliases::Last);
  }
  return Known->find(Where);
}

const std::vector<const char *> &IndexedSymbols::origins() {
  std::call_once(OriginsRead, [&] {
    OriginText = IndexFile::PageReader(*Index).read(IndexTable::Origins, 0);
    ByteCursor In(OriginText, /*LittleEndian=*/true);
    do
      Origins.push_back(In.cString().data());
    while (!In.atEnd());
  });
  return Origins;
}

std::string_view IndexedSymbols::origin(const SymbolEntry &Entry) {
  return Entry.Origin < origins().size() ? Origins[Entry.Origin] : "";
}

const SymbolTable &IndexedSymbols::table() {
  if (Whole)
    return *Whole;
  SymbolTable::Contents Symbols;
  Symbols.Origins = origins();
  for (size_t Page = 0; Page < Pages.size(); ++Page)
    decode(Page, /*WithBorrowed=*/false, Symbols);
  for (SymbolEntry &Entry : Symbols.Entries)
    if (Entry.Origin >= Origins.size())
      Entry.Origin = 0;
  return Whole.emplace(std::move(Symbols), SymbolTable::Aliases::Last);
}

} // namespace llperf::index
