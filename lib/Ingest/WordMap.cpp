#include "Ingest/WordMap.h"

#include "Object/RadixSort.h"

#include <utility>

namespace llperf {

std::vector<WordMap::Entry> WordMap::replaceEntries(size_t Size) {
  Mask = Size - 1;
  Shift = std::countl_zero(uint64_t(Mask));
  return std::exchange(Entries, std::vector<Entry>(Size));
}

WordMap::Entry &WordMap::insert(uint64_t Key) {
  if (++Used > Entries.size() / 8 * 5)
    for (const Entry &Old : replaceEntries(2 * Entries.size()))
      if (Old.Key != 0)
        probe(Old.Key) = Old;
  return probe(Key) = {Key, 0};
}

std::vector<WordMap::Entry> WordMap::take() {
  std::vector<Entry> Taken = replaceEntries(Smallest);
  Used = 0;
  std::erase_if(Taken, [](const Entry &Each) { return Each.Value == 0; });
  radixSort<11>(Taken, [](const Entry &Each) { return Each.Key; });
  return Taken;
}

} // namespace llperf
