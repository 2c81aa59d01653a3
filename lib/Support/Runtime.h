#ifndef LLPERF_SUPPORT_RUNTIME_H
#define LLPERF_SUPPORT_RUNTIME_H

namespace llperf {

class Diagnostics;
class Timings;

/// What a tool lends to the library, which neither prints nor keeps globals.
struct Runtime {
  Diagnostics &Diags;
  Timings &Timers;
  unsigned Threads = 1;
};

} // namespace llperf

#endif
