// The sort keys and the measures: all that can be a column of a report.
#ifndef LLPERF_REPORT_SORTKEY_H
#define LLPERF_REPORT_SORTKEY_H

#include "Profile/Query.h"
#include "Report/Events.h"
#include "Report/Filter.h"
#include "Report/KeyValue.h"

#include <array>
#include <span>
#include <string_view>

namespace llperf {

struct KeyContext {
  const Filter &Samples;
  bool FullSourcePaths = false, FullObjectPaths = false;
};

struct SortKey {
  std::string_view Name, Alias, Heading;
  Detail Depth;
  Recorded Needs;
  /// Picks the integer that decides the value. Null for a key that describes
  /// the row's own code, which is given a site's index: the sampled one or,
  /// for --children, a caller's.
  uint64_t (*Select)(const KeyContext &, const SampleKey &);
  /// Runs once for each distinct integer.
  KeyValue (*Describe)(const KeyContext &, uint64_t);
};

/// An abbreviation means the first that it fits.
std::span<const SortKey> sortKeys();

/// The values of `sym` and `srcline`, which call graphs show too.
KeyValue describeFunction(const KeyContext &Context, uint64_t SiteIndex);
KeyValue describeLine(const KeyContext &Context, uint64_t SiteIndex);

/// What one event spent in one row.
struct RowCost {
  Weight Self;
  /// With what was spent in callees, when that is counted.
  Weight Total;
  /// Self.Period, by CpuMode.
  std::array<uint64_t, 6> ByMode{};

  RowCost &operator+=(const RowCost &Other);
};

struct Measure {
  std::string_view Name, Heading;
  /// Shown as a percentage of the event's period.
  bool IsShare;
  uint64_t (*Read)(const RowCost &);
};

std::span<const Measure> measures();

} // namespace llperf

#endif
