#pragma once

#include "Export/Common.h"
#include "Support/Timings.h"

namespace llperf {

/// Writes `root;outermost;…;innermost PERIOD` for each distinct stack of one
/// event, sorted by frames.
void writeFolded(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                 StackRoot Root, Timings &Timers);

} // namespace llperf
