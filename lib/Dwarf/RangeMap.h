#pragma once

#include <cstdint>
#include <vector>

namespace llperf::dwarf {

/// Finds the range that holds an address. Where ranges overlap, the one with
/// the lowest value wins.
class RangeMap {
public:
  struct Range {
    uint64_t Low, High;
    uint64_t Value;
  };

  RangeMap() = default;
  /// No range may be empty. Those that lose anywhere are added to Hidden.
  explicit RangeMap(std::vector<Range> Ranges,
                    std::vector<Range> *Hidden = nullptr);

  /// The part of the winning range that holds Address, or null.
  const Range *find(uint64_t Address) const;
  /// All the winning parts, by address.
  const std::vector<Range> &parts() const { return Disjoint; }

private:
  std::vector<Range> Disjoint;
};

} // namespace llperf::dwarf
