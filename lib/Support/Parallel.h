// LLVM's own parallel loops share one global pool and thread count, which two
// sessions in a process could not set apart.
#ifndef LLPERF_SUPPORT_PARALLEL_H
#define LLPERF_SUPPORT_PARALLEL_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstddef>

namespace llperf {

/// The number of cores that this process may run on.
unsigned availableCores();

/// Runs Body for each Task below Tasks, starting them in order, on at most
/// Threads threads of which the caller is one. Worker is below Threads, and no
/// two calls run with the same one at once.
void parallelFor(unsigned Threads, size_t Tasks,
                 llvm::function_ref<void(size_t Task, unsigned Worker)> Body);

} // namespace llperf

#endif
