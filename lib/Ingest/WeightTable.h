#ifndef LLPERF_INGEST_WEIGHTTABLE_H
#define LLPERF_INGEST_WEIGHTTABLE_H

#include "Profile/Profile.h"

#include <vector>

namespace llperf {

/// Sums of samples by a key that is never zero, packed four to a cache line.
class WeightTable {
public:
  static constexpr unsigned PeriodBits = 44;
  /// With this much room left, a sum that is not full cannot overflow.
  static constexpr uint64_t LargestPeriod = uint64_t(1) << (PeriodBits - 1);

  struct Entry {
    uint64_t Key = 0;
    /// The samples, above the sum of their periods.
    uint64_t Packed = 0;

    Weight weight() const {
      return {Packed >> PeriodBits, Packed % (uint64_t(1) << PeriodBits)};
    }
    /// If so, it must be emptied before the next sample is added.
    bool isFull() const { return Packed & (uint64_t(1) << 63 | LargestPeriod); }
  };

  WeightTable() { replaceEntries(Smallest); }

  size_t size() const { return Used; }
  void prefetch(uint64_t Key) const { __builtin_prefetch(&Entries[home(Key)]); }

  Entry &add(uint64_t Key, uint64_t Period) {
    Entry *Sum = &probe(Key);
    if (Sum->Key == 0) [[unlikely]]
      Sum = &insert(Key);
    Sum->Packed += (uint64_t(1) << PeriodBits) + Period;
    return *Sum;
  }

  /// Empties the table. The entries come in the order of their keys.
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

#endif
