#pragma once

#include "Annotate/CostTable.h"
#include "Common/ProfileOptions.h"
#include "Report/TextReport.h"
#include "View/Options.h"

#include <optional>
#include <string>

namespace llperf {

enum class HistFormat : uint8_t { Text, Json, Csv, Addresses, Profile };

/// perf-hist's own options, as they are read.
struct HistOptions {
  ReportOptions Rows;
  TextStyle Style;
  HistFormat Format = HistFormat::Text;
  SourceSearch Sources;
  std::string Parent, IgnoreCallees;
  bool OnlyWithParent = false;
  bool Header = false, HeaderOnly = false, Stats = false, Explain = false;
  bool Timeline = false, Summary = false, Browse = false;
  bool Tasks = false, Mappings = false, ThreadCounts = false, SkipsEmpty = true;
  /// For the browser's annotations.
  PercentType Percentages;
  std::optional<double> RequiredNames;
};

/// Those that choose and shape the rows, which perf-browse has too.
void addHistOptions(CommandLine &Line, HistOptions &Options);
/// The rest of perf-hist's.
void addHistOutputOptions(CommandLine &Line, HistOptions &Options);

/// Once they are parsed: joins what the shared options said to Options.Rows.
/// Ends the process if the whole makes no sense.
void settleRows(HistOptions &Options, ProfileOptions &Input, Tool &Self);

} // namespace llperf
