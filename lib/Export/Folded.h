#ifndef LLPERF_EXPORT_FOLDED_H
#define LLPERF_EXPORT_FOLDED_H

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// Writes `comm;outermost;…;innermost PERIOD` for each distinct stack of one
/// event, sorted by frames.
void writeFolded(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                 Timings &Timers);

} // namespace llperf

#endif
