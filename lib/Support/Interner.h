// Interning: giving equal values one number, so that later work compares only
// numbers.
#pragma once

#include "Support/Prefetch.h"

#include "absl/container/flat_hash_map.h"

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace llperf {

inline constexpr uint32_t NoIndex = UINT32_MAX;

/// Finds rows of a table by their hashes, with linear probing. Unlike a map it
/// holds no second copy of the keys, and its memory can be prefetched.
class HashIndex {
public:
  /// The row that Matches accepts. If there is none, NewRow is entered.
  template <typename Predicate>
  uint32_t findOrAdd(uint32_t Hash, uint32_t NewRow, Predicate Matches) {
    reserve(Used + 1);
    for (size_t At = Hash & Mask;; At = (At + 1) & Mask) {
      Slot &Here = Slots[At];
      if (Here.Row == NoIndex) {
        Here = {Hash, NewRow};
        ++Used;
        return NewRow;
      }
      if (Here.Hash == Hash && Matches(Here.Row))
        return Here.Row;
    }
  }

  void reserve(size_t Rows) {
    if (Rows * 8 > Slots.size() * 5) [[unlikely]]
      growTo(std::bit_ceil(Rows * 2 + 8));
  }
  void prefetch(uint32_t Hash) const {
    llperf::prefetch(Slots.data() + (Hash & Mask));
  }
  /// The first row with that hash, or NoIndex.
  uint32_t likelyRow(uint32_t Hash) const {
    if (Used == 0)
      return NoIndex;
    size_t At = Hash & Mask;
    while (Slots[At].Row != NoIndex && Slots[At].Hash != Hash)
      At = (At + 1) & Mask;
    return Slots[At].Row;
  }

private:
  struct Slot {
    uint32_t Hash = 0, Row = NoIndex;
  };

  void growTo(size_t Size) {
    Mask = Size - 1;
    for (const Slot &Entry : std::exchange(Slots, std::vector<Slot>(Size))) {
      if (Entry.Row == NoIndex)
        continue;
      size_t At = Entry.Hash & Mask;
      while (Slots[At].Row != NoIndex)
        At = (At + 1) & Mask;
      Slots[At] = Entry;
    }
  }

  std::vector<Slot> Slots;
  size_t Used = 0, Mask = 0;
};

/// Numbers distinct values from zero, in the order in which they come.
template <typename T> class Interner {
public:
  uint32_t operator()(const T &Value) {
    const uint32_t Number =
        Index.findOrAdd(absl::Hash<T>()(Value), Values.size(),
                        [&](uint32_t Known) { return Values[Known] == Value; });
    if (Number == Values.size())
      Values.push_back(Value);
    return Number;
  }

  /// For a value that is known to be new, and will not be asked for.
  uint32_t append(const T &Value) {
    Values.push_back(Value);
    return Values.size() - 1;
  }

  size_t size() const { return Values.size(); }
  const T &operator[](uint32_t Number) const { return Values[Number]; }
  std::vector<T> take() && {
    Index = {};
    return std::move(Values);
  }

private:
  HashIndex Index;
  std::vector<T> Values;
};

using PairInterner = Interner<std::pair<uint32_t, uint32_t>>;

} // namespace llperf
