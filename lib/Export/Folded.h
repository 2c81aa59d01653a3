#pragma once

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// Writes `comm;outermost;…;innermost PERIOD` for each distinct stack of one
/// event, sorted by frames.
void writeFolded(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                 Timings &Timers);

} // namespace llperf
