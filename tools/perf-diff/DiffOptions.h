#pragma once

#include "Common/CommandLine.h"
#include "Diff/Comparison.h"
#include "View/Options.h"

#include <string>
#include <vector>

namespace llperf {

enum class DiffFormat : uint8_t { Text, Json, Markdown, FlameGraph };

struct DiffOptions {
  /// A file for each run.
  std::vector<std::string> Baseline, Candidate;
  /// Plain arguments and those of -i.
  std::vector<std::string> Pair;
  /// If set, the candidate is that time of one recording, and the baseline is
  /// the rest of it. Only Candidate then names the file.
  TimeSelection During;

  ReportOptions Rows;
  DiffSettings Tests;
  /// Whether a total that may be beyond the threshold is a failure too.
  bool FailsInconclusive = false;
  DiffFormat Format = DiffFormat::Text;
};

/// Call it before the shared options are added, since -i means less here.
void addDiffOptions(CommandLine &Line, DiffOptions &Options);

/// Moves Pair, or the default files, to the two sides.
llvm::Error settleSides(DiffOptions &Options);

/// Keys must have passed withTraceKeys.
llvm::Error checkKeysMatch(const FieldList &Keys);

} // namespace llperf
