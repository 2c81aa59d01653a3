#pragma once

#include "Requests/RequestBatch.h"
#include "Requests/SourceContext.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf::requests {

/// Writes the answers of a batch whose addresses are resolved, in the order of
/// its requests.
void printAnswers(const RequestBatch &Batch, const Format &How,
                  SourceContext &Sources, Workers Threads,
                  llvm::raw_ostream &Out);

} // namespace llperf::requests
