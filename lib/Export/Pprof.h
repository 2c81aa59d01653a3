#pragma once

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// Writes one event's stacks as a gzipped, symbolized profile.proto. With no
/// event, the profile is empty.
void writePprof(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                Timings &Timers);

} // namespace llperf
