#pragma once

#include "Common/CommandLine.h"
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
  std::string Parent;
  bool OnlyWithParent = false;
  bool Header = false, HeaderOnly = false, Stats = false, Explain = false;
  bool Timeline = false;
  std::optional<double> RequiredNames;
};

void addHistOptions(CommandLine &Line, HistOptions &Options);

} // namespace llperf
