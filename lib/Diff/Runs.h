// What a comparison keeps of each run, so that its session can end: costs by
// the values of the sort keys, with text shared between runs.
//
// Which values are the same can be decided only when all runs are known, and a
// stack counts once for a row however many of its frames match it. So rows are
// not counted yet.
#pragma once

#include "Diff/Statistics.h"
#include "Support/Runtime.h"
#include "View/Caveats.h"
#include "View/KeyedView.h"
#include "View/Plan.h"

#include <map>

namespace llperf {

enum class Side : uint8_t { Baseline, Candidate };

/// Which sides something was seen on.
struct Sides {
  bool Baseline = false, Candidate = false;

  void add(Side Seen) {
    (Seen == Side::Baseline ? Baseline : Candidate) = true;
  }
  void add(Sides Seen) {
    Baseline |= Seen.Baseline;
    Candidate |= Seen.Candidate;
  }
  bool both() const { return Baseline && Candidate; }
};

enum class ValueKind : uint8_t {
  Text,
  Command,
  Object,
  /// A source file or line.
  Source,
  Function,
  /// A function known only by its place in one build.
  StrippedFunction,
  /// Code outside every known function.
  Unnamed,
};

/// The value of a sort key in one run.
struct RunValue {
  ValueKind Kind = ValueKind::Text;
  /// A function's is not demangled.
  std::string Name;
  /// What follows a function's name, such as an offset.
  std::string Suffix;
  /// For code, what holds it.
  std::string Object;
  bool Kernel = false;

  bool operator==(const RunValue &) const = default;
  template <typename H> friend H AbslHashValue(H State, const RunValue &V) {
    return H::combine(std::move(State), V.Name, V.Suffix, V.Object);
  }
};

struct Code {
  ValueList Values;
  /// The value that names it in a flame graph, if one is wanted.
  uint32_t Function = NoIndex;
  /// By the filters on objects and symbols.
  bool Kept = true;
  /// Only for a flame graph.
  bool Inlined = false;

  bool operator==(const Code &) const = default;
  template <typename H> friend H AbslHashValue(H State, const Code &C) {
    return H::combine(std::move(State), C.Values, C.Function);
  }
};

/// What one run shows of an object.
struct ObjectUse {
  /// Empty if unknown.
  std::string BuildId;
  /// Samples in its code; those with a true name; and, if rows depend on debug
  /// information, those with a source line.
  uint64_t Samples = 0, Named = 0, WithLine = 0;
  bool IsProgram = false;
};

struct RunCosts {
  Side Of;
  std::string Path;
  /// Where it is only part of a recording: which.
  std::optional<Intervals> Times;
  std::vector<Caveat> Caveats;
  /// All samples of the event, before the filters.
  Weight Recorded;
  /// As View has them.
  Weight Whole, Kept;
  std::map<std::string, ObjectUse> Objects;
  /// Its classes are indices of RunSet::Codes.
  TraceSet Traced;
  /// Indices of RunSet::Contexts.
  std::vector<uint32_t> ContextOfGroup;

  /// What turns its periods into a cost per run or, for a part, per second.
  double scale() const { return Times ? 1e9 / double(lengthOf(*Times)) : 1; }
};

struct RunSet {
  std::string Event, WeighedBy;
  TimeMeasure Measured = TimeMeasure::None;
  /// With a measure: the longest time between the samples of any run.
  uint64_t SampleInterval = 0;
  std::vector<KeyPtr> Keys;
  /// Whether a row's cost includes its callees'.
  bool Children = false;

  /// The baseline's come first.
  std::vector<RunCosts> Runs;
  std::vector<RunValue> Values;
  std::vector<Sides> ValueSides;
  std::vector<ValueList> Contexts;
  std::vector<Code> Codes;

  llperf::Event event() const {
    return {.Name = Event, .WeighedBy = WeighedBy, .Measured = Measured};
  }
};

/// Settings with the other spellings in Data, such as clones, of the symbols
/// that it selects.
FilterSettings withMatchingSymbols(FilterSettings Settings,
                                   const Profile &Data);

class RunCollector {
public:
  /// ForFlameGraph keeps stacks even when no row needs them.
  RunCollector(const ReportOptions &Options, bool ForFlameGraph);

  /// What to load of a run, given its headers.
  llvm::Expected<ReportPlan> plan(const Profile &Headers, Diagnostics &Diags);

  /// The event to compare in a loaded run. Fails unless it has samples, and is
  /// the one that the earlier runs had.
  llvm::Expected<EventId> chooseEvent(const Profile &Data,
                                      Diagnostics &Diags) const;

  /// Add the baseline's runs first. Nothing refers to the profile afterwards.
  /// Times says which part of a recording Samples shows, if not all.
  void add(Side Of, const ReportPlan &Plan, const View &Samples, EventId Event,
           std::optional<Intervals> Times = std::nullopt);

  RunSet take() &&;

private:
  Grouping group(const View &Samples, EventId Event, RunCosts &Run);

  ReportOptions Options;
  bool ForFlameGraph, ChildrenAreChosen;
  RunSet Result;
  Interner<RunValue> Values;
  Interner<ValueList> Contexts;
  Interner<Code> Codes;
};

} // namespace llperf
