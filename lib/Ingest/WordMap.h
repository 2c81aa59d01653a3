#pragma once

#include "Support/Prefetch.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace llperf {

/// From words that are never zero to words. Unlike Abseil's maps it keeps no
/// second array, so one prefetch brings all that a look-up reads.
class WordMap {
public:
  struct Entry {
    uint64_t Key = 0, Value = 0;
  };

  WordMap() { replaceEntries(Smallest); }

  size_t size() const { return Used; }
  void prefetch(uint64_t Key) const { llperf::prefetch(&Entries[home(Key)]); }

  /// Zero at first. The reference holds until the next call.
  uint64_t &operator[](uint64_t Key) {
    if (Entry &Found = probe(Key); Found.Key != 0) [[likely]]
      return Found.Value;
    return insert(Key).Value;
  }

  /// Zero if there is none.
  uint64_t find(uint64_t Key) { return probe(Key).Value; }

  /// Empties the map. Gives the entries whose value is not zero, by key.
  std::vector<Entry> take();

private:
  static constexpr size_t Smallest = 1 << 10;

  size_t home(uint64_t Key) const { return Key * 0x9e3779b97f4a7c15 >> Shift; }
  Entry &probe(uint64_t Key) {
    for (size_t At = home(Key);; At = (At + 1) & Mask)
      if (Entries[At].Key == Key || Entries[At].Key == 0) [[likely]]
        return Entries[At];
  }
  Entry &insert(uint64_t Key);
  std::vector<Entry> replaceEntries(size_t Size);

  std::vector<Entry> Entries;
  size_t Used = 0, Mask = 0;
  unsigned Shift = 0;
};

} // namespace llperf
