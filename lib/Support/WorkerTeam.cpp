#include "Support/WorkerTeam.h"

#include <algorithm>

namespace llperf {

/// Returns the counter's first value other than Old.
static uint64_t awaitChange(const std::atomic<uint64_t> &Counter,
                            uint64_t Old) {
  constexpr int YieldsBeforeSleep = 1000;
  for (int Turn = 0; Turn < YieldsBeforeSleep && Counter == Old; ++Turn)
    std::this_thread::yield();
  Counter.wait(Old);
  return Counter;
}

WorkerTeam::~WorkerTeam() {
  Taken = Dismissed;
  Issued = Dismissed;
  Issued.notify_all();
}

void WorkerTeam::takeTasks(unsigned Worker) {
  for (uint64_t Task = Taken; Task < Issued;) {
    if (!Taken.compare_exchange_weak(Task, Task + 1))
      continue;
    Current(Task - FirstOfRound, Worker);
    ++Done;
    Done.notify_one();
    Task = Taken;
  }
}

void WorkerTeam::run(size_t Tasks, Body Work) {
  Current = Work;
  FirstOfRound = Issued;
  Issued += Tasks;
  Issued.notify_all();
  while (Others.size() + 1 < std::min<size_t>(Threads, Tasks))
    Others.emplace_back([this, Worker = unsigned(Others.size() + 1)] {
      for (uint64_t Seen = 0; (Seen = awaitChange(Issued, Seen)) != Dismissed;)
        takeTasks(Worker);
    });
  takeTasks(0);
  for (uint64_t Seen = Done; Seen != FirstOfRound + Tasks;)
    Seen = awaitChange(Done, Seen);
}

} // namespace llperf
