// The sort keys and the measures: all that can be a column of a report.
#pragma once

#include "Keys/Events.h"
#include "Keys/KeyValue.h"
#include "Keys/Sites.h"
#include "Profile/Query.h"

#include <array>

namespace llperf {

struct KeyContext {
  const Profile &Data;
  const SiteTable &Sites;
  /// Holds the texts of values that have none in the profile.
  std::set<std::string> &Texts;
  bool FullSourcePaths = false, FullObjectPaths = false;
};

/// A sample's context, with the one dimension that a view adds to it.
struct ShownContext : SampleContext {
  /// The innermost frame that matches the parent pattern, if any does.
  SiteId Parent;
};

struct SortKey {
  std::string Name, Alias, Heading;
  Detail Depth;
  Recorded Needs;
  /// Picks the integer that decides the value. Null for a key that describes
  /// the row's own code, which is given a site's index: the sampled one or,
  /// for --children, a caller's.
  std::function<uint64_t(const KeyContext &, const ShownContext &)> Select;
  /// Runs once for each distinct integer.
  std::function<KeyValue(const KeyContext &, uint64_t)> Describe;
  /// The dimension that it reads, if that is only counted on request.
  bool Query::*Dimension = nullptr;
  /// What it reads of a sample's data access, and of its payload.
  AccessParts Accesses;
  PayloadParts Payloads;
  /// Whether its values' Number is what they are, and whether a row shows that
  /// times its samples.
  bool IsNumber = false, IsSummed = false;
  /// Of a field: the names of the events that have it.
  std::vector<std::string> Events;

  /// Whether it tells apart the addresses in one function.
  bool isByAddress() const {
    return Depth >= Detail::Lines || Name == "symoff";
  }
  /// Whether it is a tracepoint's field, whose name comes from the input and
  /// can be that of another key.
  bool isField() const { return !Payloads.Fields.empty(); }
  /// Its name in JSON or CSV, where a row has all of Names, its own included. A
  /// field whose name is there twice becomes `field.NAME`.
  std::string nameAmong(std::span<const std::string_view> Names) const;
  bool isHeldBy(const Event &Counted) const;
  /// Adds what it needs to Wanted, but for time slots and branches.
  void ask(Query &Wanted) const;
};
/// A tracepoint's field gets a key of its own, which lives as long as it is
/// used.
using KeyPtr = std::shared_ptr<const SortKey>;

/// The keys that every recording knows by name. An abbreviation means the first
/// that it fits.
std::span<const KeyPtr> sortKeys();
/// Those of the memory that samples touched, for sortKeys.
std::vector<SortKey> dataKeys();
/// Whether it came after the first release. A tracepoint's field of that name
/// could be sorted by until then, so the field wins.
bool yieldsToField(const SortKey &Key);

/// The values of `sym` and `srcline`, which call graphs show too.
KeyValue describeFunction(const KeyContext &Context, uint64_t SiteIndex);
KeyValue describeLine(const KeyContext &Context, uint64_t SiteIndex);
/// Code without a name goes by its object's, in brackets, as flame-graph tools
/// expect.
std::string bracketed(std::string_view ObjectName);
/// The value of `dso`.
KeyValue describeObject(const KeyContext &Context, ObjectId Which);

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
  /// Whether it reads ByMode, which is otherwise left empty.
  bool IsOfMode = false;
};

std::span<const Measure> measures();

} // namespace llperf
