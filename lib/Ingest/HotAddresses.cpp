#include "Ingest/HotAddresses.h"

#include <bit>

namespace llperf {

constexpr size_t SmallestTable = 1 << 10;
/// Contexts multiply the entries for a row, so past this the table starts over.
constexpr size_t LargestTable = 1 << 18;

HotAddresses::HotAddresses(CountTables &Counts) : Counts(Counts) {
  replaceTable(SmallestTable);
}

std::vector<HotAddresses::Entry> HotAddresses::replaceTable(size_t Size) {
  Mask = Size - 1;
  Shift = std::countl_zero(uint64_t(Mask));
  return std::exchange(Entries, std::vector<Entry>(Size));
}

void HotAddresses::switchTo(const Context &Next) {
  Current = Next;
  CurrentTag = Tags.try_emplace(Next, 2 * Tags.size() + 2).first->second;
}

void HotAddresses::remember(Entry &Free, RuntimeAddress Address,
                            bool EndsInJunk, uint32_t Row) {
  Free = {Address, {}, CurrentTag + EndsInJunk, Row};
  if (++Used < Entries.size() / 8 * 5)
    return;
  if (Entries.size() == LargestTable) {
    flush();
    return;
  }
  for (const Entry &Old : replaceTable(4 * Entries.size()))
    if (Old.isKnown())
      probe(Old.Address, Old.Tag) = Old;
}

void HotAddresses::flush() {
  for (const Entry &Old : replaceTable(SmallestTable))
    if (Old.Pending.Samples != 0)
      Counts.addTo(Old.Row, Old.Pending);
  Used = 0;
  Tags.clear();
  switchTo(Current);
}

} // namespace llperf
