// A finished report: rows counted, sorted and cut, ready for any renderer. It
// is a plain value that borrows strings from its profile and view.
#pragma once

#include "Keys/KeyValue.h"
#include "Support/Runtime.h"
#include "View/CallTree.h"
#include "View/Plan.h"
#include "View/RowStacks.h"
#include "View/View.h"

#include "llvm/ADT/SmallVector.h"

namespace llperf {

struct Row;

/// The light rows that ReportOptions::CutTail left out of a list.
struct Tail {
  size_t Rows = 0;
  /// Their own period, of the first event.
  uint64_t Period = 0;
};

struct RowList {
  std::vector<Row> Rows;
  Tail Omitted;
};

struct Row {
  /// For each of the plan's keys, an index into that key's Report::Values. In a
  /// hierarchy, only for the keys down to this row's level.
  llvm::SmallVector<uint32_t, 4> Values;
  /// For each of the histogram's events.
  llvm::SmallVector<RowCost, 1> Costs;
  /// Of the first event. Null when it has none to show.
  std::unique_ptr<CallBranch> Calls;
  /// The next level of a hierarchy, or null.
  std::unique_ptr<RowList> Below;
  /// What finds it in Report::Stacks.
  uint32_t ContextPart = 0, CodePart = 0;
};

/// The rows of one event, or of a group with its events side by side.
struct Histogram : RowList {
  std::vector<EventId> Events;
  /// For each event, what its percentages are of.
  std::vector<Weight> Totals;
};

struct Report {
  ReportPlan Plan;
  /// In the order of the recording. Events without samples have none.
  std::vector<Histogram> Histograms;
  /// For each of the plan's keys.
  std::vector<std::vector<KeyValue>> Values;
  std::vector<FrameLabel> Labels;
  /// Of the functions in the rows and their call graphs.
  FunctionNames Names;
  /// If set, those of the call graphs.
  std::optional<FunctionNames> FrameNames;
  /// Null unless the plan has call graphs and keeps its stacks.
  std::unique_ptr<RowStacks> Stacks;
};

/// Fails for a loaded profile with a group that is too large for a report.
llvm::Error checkGroupSizes(const Profile &Data, const ReportOptions &Options);

/// Samples must view a profile loaded for Plan.Wanted, with the filters in
/// Plan.Options.
Report buildReport(const ReportPlan &Plan, const View &Samples,
                   Timings &Timers);

/// buildReport's first step. Given Result's plan and its histograms' events, it
/// fills in their totals, their rows in no order, and the rows' call graphs.
void makeRows(Report &Result, const View &Samples, Timings &Timers);

} // namespace llperf
