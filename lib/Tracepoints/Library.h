// libtraceevent, loaded only for recordings that need it. Call its functions
// only inside runIsolated.
#pragma once

#include "PerfData/TracingData.h"
#include "Support/SharedLibrary.h"

#include <traceevent/event-parse.h>

/// Calls one of the library's functions, with the type that its header gives.
#define LLPERF_TEP(Library, Function, ...)                                     \
  (Library).function<decltype(Function)>(#Function)(__VA_ARGS__)

namespace llperf {

inline llvm::Expected<SharedLibrary> loadTraceEventLibrary() {
  return SharedLibrary::load("libtraceevent.so.1", "libtraceevent1");
}

/// Null if the text is no format. Each event gets a parser of its own, which is
/// never freed, since the process is about to end.
inline tep_event *parseFormat(const SharedLibrary &Library,
                              const TracingData &Tracing,
                              std::string_view Format) {
  tep_handle *Parser = LLPERF_TEP(Library, tep_alloc);
  LLPERF_TEP(Library, tep_set_long_size, Parser, Tracing.LongSize);
  LLPERF_TEP(Library, tep_set_file_bigendian, Parser,
             Tracing.Order.isBigEndian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  // It fails also for an event that it keeps, but cannot print.
  LLPERF_TEP(Library, tep_parse_event, Parser, Format.data(), Format.size(),
             "recorded");
  return LLPERF_TEP(Library, tep_get_first_event, Parser);
}

} // namespace llperf
