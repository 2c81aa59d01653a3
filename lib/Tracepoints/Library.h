// libtraceevent, loaded only for recordings that need it. Call it only inside
// runIsolated.
#ifndef LLPERF_TRACEPOINTS_LIBRARY_H
#define LLPERF_TRACEPOINTS_LIBRARY_H

#include "PerfData/TracingData.h"

#include <dlfcn.h>
#include <optional>
#include <traceevent/event-parse.h>

namespace llperf {

/// Calls go through this, as in `LLPERF_TEP(Library, tep_alloc)()`.
#define LLPERF_TEP(Library, Function)                                          \
  (Library).function<decltype(Function)>(#Function)

class TraceEventLibrary {
public:
  static constexpr const char *FileName = "libtraceevent.so.1";

  static std::optional<TraceEventLibrary> load() {
    void *Handle = ::dlopen(FileName, RTLD_NOW | RTLD_LOCAL);
    return Handle ? std::optional(TraceEventLibrary(Handle)) : std::nullopt;
  }

  template <typename Type> Type *function(const char *Name) const {
    return reinterpret_cast<Type *>(::dlsym(Handle, Name));
  }

  /// Null if the text is no format. Each event gets a parser of its own, which
  /// is never freed, since the process is about to end.
  tep_event *parse(const TracingData &Tracing, std::string_view Format) const {
    tep_handle *Parser = LLPERF_TEP(*this, tep_alloc)();
    LLPERF_TEP(*this, tep_set_long_size)(Parser, Tracing.LongSize);
    LLPERF_TEP(*this, tep_set_file_bigendian)
    (Parser, Tracing.Order.isBigEndian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    // It fails also for an event that it keeps, but cannot print.
    LLPERF_TEP(*this, tep_parse_event)
    (Parser, Format.data(), Format.size(), "recorded");
    return LLPERF_TEP(*this, tep_get_first_event)(Parser);
  }

private:
  explicit TraceEventLibrary(void *Handle) : Handle(Handle) {}

  void *Handle;
};

} // namespace llperf

#endif
