#ifndef LLPERF_EXPORT_FOLDED_H
#define LLPERF_EXPORT_FOLDED_H

#include "Support/Runtime.h"
#include "View/Filter.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace llperf {

/// Writes `comm;outermost;…;innermost PERIOD` for each distinct stack of one
/// event, sorted by frames.
void writeFolded(llvm::raw_ostream &Out, const Filter &Samples, EventId Event,
                 NameStyle Style, const Runtime &Run);

} // namespace llperf

#endif
