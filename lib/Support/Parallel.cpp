#include "Support/Parallel.h"

#include "Support/WorkerTeam.h"

#include "llvm/Support/Threading.h"

namespace llperf {

unsigned availableCores() {
  return llvm::hardware_concurrency().compute_thread_count();
}

void parallelFor(unsigned Threads, size_t Tasks,
                 llvm::function_ref<void(size_t, unsigned)> Body) {
  WorkerTeam(Threads).run(Tasks, Body);
}

} // namespace llperf
