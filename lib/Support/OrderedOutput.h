#pragma once

#include "Support/Parallel.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <string>

namespace llperf {

/// Has the chunks' text made in parallel, as by parallelFor, and writes it in
/// order. Only a few chunks for each thread are held at once.
void writeInOrder(
    llvm::raw_ostream &Out, Workers Threads, size_t Chunks,
    llvm::function_ref<void(size_t Chunk, unsigned Worker, std::string &Text)>
        Make);

} // namespace llperf
