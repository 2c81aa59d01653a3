#ifndef LLPERF_REQUESTS_ORDEREDOUTPUT_H
#define LLPERF_REQUESTS_ORDEREDOUTPUT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <cstddef>
#include <string>

namespace llperf::requests {

/// Has the chunks' text made in parallel, as by parallelFor, and writes it in
/// order. Only a few chunks for each thread are held at once.
void writeInOrder(
    llvm::raw_ostream &Out, unsigned Threads, size_t Chunks,
    llvm::function_ref<void(size_t Chunk, unsigned Worker, std::string &Text)>
        Make);

} // namespace llperf::requests

#endif
