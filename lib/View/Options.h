// A report as the user asks for it. Plan.h settles it against a recording.
#pragma once

#include "Keys/SortKey.h"
#include "Profile/Query.h"
#include "Support/Error.h"
#include "View/Filter.h"

namespace llperf {

/// A sort key or a measure. In a plan, one of the two is set.
struct Field {
  KeyPtr Key;
  const Measure *Amount = nullptr;
  /// What was typed, if it may turn out to be a tracepoint's field. A field
  /// comes before an abbreviation, and before a key that yields to it.
  std::string Word;

  bool operator==(const Field &) const = default;
};

/// Name may be abbreviated, in any case.
Field findField(std::string_view Name);

struct FieldList {
  std::vector<Field> Fields;
  /// Whether they come on top of the default ones, as after `+`.
  bool Extends = true;
};

/// The value of --sort or --fields.
llvm::Expected<FieldList> parseFields(std::string_view Text);

enum class GraphType : uint8_t { Graph, Fractal, Flat, Folded, None };
/// Where a chain begins.
enum class GraphOrder : uint8_t { Caller, Callee };
/// What makes two frames the same.
enum class GraphKey : uint8_t { Function, Line, Address };
enum class GraphValue : uint8_t { Percent, Period, Count };

struct GraphOptions {
  /// Whether a recording without call chains is an error.
  bool Asked = false;
  GraphType Type = GraphType::Graph;
  /// In percent: of the parent for Fractal, else of the event.
  std::optional<double> Threshold;
  /// The most branches of a fork, or chains of a row. Zero: all.
  unsigned PrintLimit = 0;
  std::optional<GraphOrder> Order;
  GraphKey Key = GraphKey::Function;
  GraphValue Value = GraphValue::Percent;
};

/// Applies the value of --call-graph, whose words may come in any order.
llvm::Error parseGraphOptions(std::string_view Text, GraphOptions &Options);

/// The value of --time-quantum, in nanoseconds.
llvm::Expected<uint64_t> parseDuration(std::string_view Text);

/// What is left unset follows from the recording, as in perf.
struct ReportOptions {
  FilterSettings Filters;
  /// The CPUs and times to count, and the limit on stacks.
  Query Selection{.Depth = Detail::Objects};

  FieldList Sort, Fields;
  bool ShowSamples = false, ShowPeriod = false, ShowModes = false;
  bool FullSourcePaths = false, FullObjectPaths = false;
  uint64_t TimeQuantum = 100'000'000;
  /// Whether tracepoints' fields are shown as they were recorded.
  bool RawFields = false;
  /// Whether the default keys are those of data, and latency is the weight.
  bool MemoryMode = false;

  std::optional<bool> Children, Group, Branches;
  GraphOptions Graph;
  bool Hierarchy = false;
  /// Whether an event with no samples gets a histogram too.
  bool ShowsEmptyEvents = false;

  /// Whether percentages are of what the filters keep, not of all samples.
  bool Relative = false;
  std::optional<double> PercentLimit;
  /// Whether to keep the stacks for call graphs that are opened step by step,
  /// in place of growing each row's.
  bool KeepsStacks = false;
  /// Whether to leave out the many light rows, for a terminal.
  bool CutTail = false;
  /// Whether to show Rust's hashes only where they tell neighbours apart.
  bool OmitsHashes = false;
};

/// Fails when options contradict each other. Call it again after withTraceKeys,
/// which settles what abbreviations mean.
llvm::Error checkOptions(const ReportOptions &Options);

/// Whether --sort or --fields names this key or measure.
bool mentions(const ReportOptions &Options, std::string_view Name);

/// The filters, with perf's pattern where a parent is needed and none is given.
FilterSettings withDefaultParent(const ReportOptions &Options);

/// The first of the options that needs stacks, or branches, as a message would
/// name it. Empty when there is none.
std::string firstAskingFor(Recorded What, const ReportOptions &Options);

} // namespace llperf
