#ifndef LLPERF_SUPPORT_WORKERTEAM_H
#define LLPERF_SUPPORT_WORKERTEAM_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace llperf {

/// Runs rounds of parallelFor. The threads stay, and stay awake between
/// rounds, since waking a core can take as long as a round.
class WorkerTeam {
public:
  using Body = llvm::function_ref<void(size_t Task, unsigned Worker)>;

  explicit WorkerTeam(unsigned Threads) : Threads(Threads) {}
  ~WorkerTeam();

  void run(size_t Tasks, Body Work);

private:
  static constexpr uint64_t Dismissed = UINT64_MAX;

  void takeTasks(unsigned Worker);

  unsigned Threads;
  Body Current;
  /// Tasks are numbered through all the rounds.
  uint64_t FirstOfRound = 0;
  std::atomic<uint64_t> Issued = 0, Taken = 0, Done = 0;
  std::vector<std::jthread> Others;
};

} // namespace llperf

#endif
