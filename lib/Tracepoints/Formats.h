#pragma once

#include "PerfData/Header.h"
#include "Tracepoints/FieldLayout.h"

namespace llperf {

/// The layout of one event's payloads.
struct TraceFormat {
  /// Empty unless it is a tracepoint whose format could be read.
  std::vector<FieldLayout> Fields;
  /// The format's own text, which the header holds.
  std::string_view Text;
  /// Why a tracepoint has no fields, as a clause.
  std::string Problem;
};

/// One for each of the header's events.
std::vector<TraceFormat> readTraceFormats(const Header &Head);

} // namespace llperf
