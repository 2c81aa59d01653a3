#include "Ingest/WeightTable.h"

#include "Object/RadixSort.h"

#include <bit>
#include <utility>

namespace llperf {

std::vector<WeightTable::Entry> WeightTable::replaceEntries(size_t Size) {
  Mask = Size - 1;
  Shift = std::countl_zero(uint64_t(Mask));
  return std::exchange(Entries, std::vector<Entry>(Size));
}

WeightTable::Entry &WeightTable::insert(uint64_t Key) {
  if (++Used > Entries.size() / 8 * 5) {
    const std::vector<Entry> Old = replaceEntries(2 * Entries.size());
    // Frequent keys go first, so that they are found without a second probe.
    constexpr uint64_t Frequent = 8;
    for (const bool TakeFrequent : {true, false})
      for (const Entry &Sum : Old)
        if (Sum.Key != 0 && (Sum.weight().Samples >= Frequent) == TakeFrequent)
          probe(Sum.Key) = Sum;
  }
  return probe(Key) = {Key, 0};
}

std::vector<WeightTable::Entry> WeightTable::take() {
  std::vector<Entry> Sums = replaceEntries(Smallest);
  Used = 0;
  std::erase_if(Sums, [](const Entry &Sum) { return Sum.Packed == 0; });
  radixSort<11>(Sums, [](const Entry &Sum) { return Sum.Key; });
  return Sums;
}

} // namespace llperf
