#include "Support/Parallel.h"

#include "llvm/Support/Threading.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace llperf {

unsigned availableCores() {
  return llvm::hardware_concurrency().compute_thread_count();
}

void parallelFor(unsigned Threads, size_t Tasks,
                 llvm::function_ref<void(size_t, unsigned)> Body) {
  std::atomic<size_t> Next = 0;
  auto Work = [&](unsigned Worker) {
    for (size_t Task = Next++; Task < Tasks; Task = Next++)
      Body(Task, Worker);
  };
  std::vector<std::jthread> Others;
  for (unsigned Worker = 1; Worker < std::min<size_t>(Threads, Tasks); ++Worker)
    Others.emplace_back(Work, Worker);
  Work(0);
}

} // namespace llperf
