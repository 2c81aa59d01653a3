// Parallel loops on a pool of threads. LLVM's own loops share one global pool
// and thread count, which two sessions in a process could not set apart.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <cstddef>
#include <memory>

namespace llperf {

/// The number of cores that this process may run on.
unsigned availableCores();

/// Starts threads as loops first need them, and keeps them for later loops.
/// Loops may nest, and several threads may run loops at once.
class ThreadPool {
public:
  using Body = llvm::function_ref<void(size_t Task, unsigned Worker)>;

  ThreadPool();
  ~ThreadPool();

  void run(unsigned Threads, size_t Tasks, Body Work);

private:
  struct State;
  std::unique_ptr<State> Self;
};

/// The threads that a loop may use, of which the caller is one. A default-made
/// one has only the caller.
class Workers {
public:
  Workers() = default;
  Workers(ThreadPool &Pool, unsigned Count) : Pool(&Pool), Count(Count) {}

  unsigned count() const { return Count; }
  Workers atMost(size_t Most) const {
    Workers Fewer = *this;
    Fewer.Count = std::clamp<size_t>(Most, 1, Count);
    return Fewer;
  }

private:
  friend void parallelFor(Workers, size_t, ThreadPool::Body);

  ThreadPool *Pool = nullptr;
  unsigned Count = 1;
};

/// Runs Work for each Task below Tasks, starting them in order. Worker is below
/// Threads.count(), and no two calls run with the same one at once.
void parallelFor(Workers Threads, size_t Tasks, ThreadPool::Body Work);

/// Cuts the indices below Size into one range for each of Threads, in order,
/// and runs Work on each.
void parallelRanges(
    Workers Threads, size_t Size,
    llvm::function_ref<void(unsigned Part, size_t First, size_t End)> Work);

} // namespace llperf
