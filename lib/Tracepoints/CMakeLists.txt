llperf_library(Tracepoints
  USES PerfData
  LINK ${CMAKE_DL_LIBS})
# Only its header: the library is loaded when a recording needs it.
find_path(TRACEEVENT_INCLUDE_DIR traceevent/event-parse.h REQUIRED)
target_include_directories(llperfTracepoints SYSTEM
  PRIVATE ${TRACEEVENT_INCLUDE_DIR})
