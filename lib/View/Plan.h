#pragma once

#include "View/Options.h"

namespace llperf {

/// A report's options, settled against what a recording holds.
struct ReportPlan {
  ReportOptions Options;
  /// What to load: no more than the report needs.
  Query Wanted;

  /// What tells rows apart.
  std::vector<KeyPtr> Keys;
  std::vector<Field> Columns;
  /// Rows are sorted by the first, then the second, and so on.
  std::vector<Field> Order;

  bool Children = false;
  bool CallGraphs = false;
  GraphOrder ChainOrder = GraphOrder::Callee;
  double GraphThreshold = 0;

  /// Where Key is among Keys, and so among each row's values.
  size_t keyIndex(const KeyPtr &Key) const;
};

/// Needs only the inputs' headers. Options must have passed checkOptions and
/// withTraceKeys. Fails when the recording cannot supply something that was
/// asked for.
llvm::Expected<ReportPlan> planReport(const ReportOptions &Options,
                                      const Profile &Data, Diagnostics &Diags);

} // namespace llperf
