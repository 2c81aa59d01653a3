#pragma once

#include "Diff/Comparison.h"

namespace llperf {

/// Runs must have been collected for a flame graph. Its frames match as rows
/// do.
void writeDiffFlameGraph(llvm::raw_ostream &Out, const RunSet &Runs,
                         const Matching &Matched, const Comparison &Diff,
                         const std::string &Filters, Workers Threads);

} // namespace llperf
