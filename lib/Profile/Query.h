// What a view needs from its input. What it does not ask for costs nothing.
#pragma once

#include "Profile/TimeMeasure.h"
#include "Profile/Times.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llperf {

/// How deeply locations are named. Each level includes those before it.
enum class Detail : uint8_t {
  /// No binary is opened.
  Objects,
  /// Link addresses and symbols. DWARF is not read.
  Symbols,
  /// One frame for each location: the innermost file and line, with no name.
  Lines,
  /// Whole inline chains.
  Inlines,
};

/// Which members of DataAccess to fill in.
struct AccessParts {
  static constexpr uint64_t CacheLine = ~uint64_t(63), Byte = UINT64_MAX;

  bool Mapping = false, Variable = false, Source = false, Latency = false;
  /// The bits of the address to keep.
  uint64_t AddressMask = 0;

  static AccessParts all() { return {true, true, true, true, Byte}; }
  bool locates() const { return Mapping || Variable || AddressMask != 0; }
  bool any() const { return locates() || Source || Latency; }
  void add(const AccessParts &More) {
    Mapping |= More.Mapping;
    Variable |= More.Variable;
    Source |= More.Source;
    Latency |= More.Latency;
    AddressMask |= More.AddressMask;
  }
};

/// Which members of Payload to fill in.
struct PayloadParts {
  bool Text = false, AllFields = false;
  std::vector<std::string> Fields;

  bool any() const { return Text || AllFields || !Fields.empty(); }
  bool hasField(const std::string &Name) const {
    return AllFields || std::count(Fields.begin(), Fields.end(), Name) != 0;
  }
};

/// Records other than samples.
struct RecordKinds {
  bool Switches = false, Tasks = false, Losses = false, Mappings = false;
};

struct Query {
  Detail Depth = Detail::Symbols;

  /// Whether to leave the lines of a binary with a build id to whoever reads
  /// the result, and to look for nothing that a saved profile lacks.
  bool NamesLater = false;
  /// Whether functions' code will be wanted too.
  bool ExpectsCode = false;
  /// Whether to try no shortcut, and count each sample in full.
  bool CountsPlainly = false;

  // What tells samples apart, beyond the event: see Dimensions.h.
  bool ByThreadAndObject = true;
  /// If not, one thread may stand for all that have its Comm.
  bool ByTask = true;
  bool Stacks = false;
  /// Whether to find the stacks whose sampled function hides its caller, which
  /// takes the call-frame rules of every sampled address.
  bool MissingCallers = true;
  /// One count for each branch record, in place of one for each sample.
  bool Branches = false;
  /// With Branches: the samples are counted too. They have no BranchFrom.
  bool SamplesToo = false;
  /// With Branches: whether to tell them apart by the run of code that follows.
  bool ByRun = false;
  /// Whether to keep each sample, in Profile::Listing.
  bool Listing = false;
  /// With Listing: whether times and addresses stay as they were recorded. If
  /// not, times count from the start of their recording.
  bool ListsAsRecorded = false;
  /// Which other records to keep, in Profile::Records.
  RecordKinds Records;
  /// Whether to fill in RecordingInfo::Tasks.
  bool Tasks = false;
  bool ByInput = false, ByCpu = false, ByCgroup = false;
  bool ByState = false, ByWaker = false, ByParallelism = false;
  /// The width of a time slot in nanoseconds, or zero for no slots.
  uint64_t TimeQuantum = 0;
  AccessParts Accesses;
  PayloadParts Payloads;

  /// What stands in for periods: a tracepoint's field, which multiplies the
  /// period, or LatencyName. Empty for neither.
  std::string WeighBy;

  /// A session sets it to the measure that it was opened with.
  TimeMeasure Measure = TimeMeasure::None;
  /// Without a measure: whether to add the off-CPU time of a recording that
  /// holds it, as one more event. It takes the place of `context-switches`.
  bool WaitsToo = false;
  /// The thread whose critical path is wanted, if not the first.
  std::optional<int32_t> PathOf;

  /// The most frames to keep of a stack, from the innermost.
  uint32_t MaxStack = 1024;

  // Samples outside these are not counted at all. Empty means no selection.
  std::vector<std::string> Events;
  /// Sorted.
  std::vector<uint32_t> Cpus;
  /// Ingest turns it into Ranges, for each recording.
  TimeSelection When;

  static bool always(const Query &) { return true; }
  bool byPayload() const { return Payloads.any(); }
  bool byAccess() const { return Accesses.any(); }
  bool byTime() const { return TimeQuantum != 0; }

  bool countsCpu(int32_t Cpu) const {
    return Cpus.empty() ||
           std::binary_search(Cpus.begin(), Cpus.end(), uint32_t(Cpu));
  }
  /// The selected range that holds Time, if any does.
  std::optional<TimeRange> rangeAround(uint64_t Time) const {
    for (const TimeRange Range : When.Ranges)
      if (Range.First <= Time && Time <= Range.Last)
        return Range;
    return When.Ranges.empty() ? std::optional(TimeRange()) : std::nullopt;
  }
  bool countsEvent(const std::string &Name) const {
    return Events.empty() ||
           std::count(Events.begin(), Events.end(), Name) != 0;
  }

  /// If not, samples need not wait for the records of threads and mappings, and
  /// all get an unknown thread and address.
  bool needsHistory() const {
    return ByThreadAndObject || Depth > Detail::Objects || Stacks || Branches ||
           ByCgroup || Tasks || Accesses.locates() ||
           Measure != TimeMeasure::None;
  }
};

} // namespace llperf
