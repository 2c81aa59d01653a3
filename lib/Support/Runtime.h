#pragma once

#include "Support/Parallel.h"

namespace llperf {

class Diagnostics;
class Timings;

/// What a tool lends to the library, which neither prints nor keeps globals.
struct Runtime {
  Diagnostics &Diags;
  Timings &Timers;
  Workers Threads;
};

} // namespace llperf
