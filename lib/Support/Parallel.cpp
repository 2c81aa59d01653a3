#include "Support/Parallel.h"

#include "llvm/Support/Threading.h"

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace llperf {
namespace {

struct Loop {
  ThreadPool::Body Work;
  size_t Tasks;
  unsigned Seats, Seated = 1, Helpers = 0;
  std::atomic<size_t> NextTask = 0;

  void takeTasks(unsigned Worker) {
    for (size_t Task = NextTask++; Task < Tasks; Task = NextTask++)
      Work(Task, Worker);
  }
};

/// A condition variable whose waiters stay awake for a while, since waking a
/// core can take as long as a short loop.
class Signal {
public:
  void notify() {
    ++Count;
    Count.notify_all();
  }
  void wait(std::unique_lock<std::mutex> &Guard) {
    constexpr int YieldsBeforeSleep = 1000;
    const uint32_t Seen = Count;
    Guard.unlock();
    for (int Turn = 0; Turn < YieldsBeforeSleep && Count == Seen; ++Turn)
      std::this_thread::yield();
    Count.wait(Seen);
    Guard.lock();
  }

private:
  std::atomic<uint32_t> Count = 0;
};

} // namespace

struct ThreadPool::State {
  std::mutex Lock;
  Signal Opened, Left;
  /// The loops with free seats.
  std::vector<Loop *> Open;
  size_t FreeSeats = 0, Idle = 0;
  bool IsStopping = false;
  /// Last, so that they are joined first.
  std::vector<std::jthread> Threads;

  void serve() {
    for (std::unique_lock Guard(Lock); !IsStopping;) {
      if (Open.empty()) {
        Opened.wait(Guard);
        continue;
      }
      Loop &Joined = *Open.back();
      const unsigned Worker = Joined.Seated++;
      if (Joined.Seated == Joined.Seats)
        Open.pop_back();
      --FreeSeats, --Idle, ++Joined.Helpers;
      Guard.unlock();
      Joined.takeTasks(Worker);
      Guard.lock();
      ++Idle, --Joined.Helpers;
      Left.notify();
    }
  }
};

ThreadPool::ThreadPool() : Self(std::make_unique<State>()) {}

ThreadPool::~ThreadPool() {
  const std::scoped_lock Guard(Self->Lock);
  Self->IsStopping = true;
  Self->Opened.notify();
}

void ThreadPool::run(unsigned Threads, size_t Tasks, Body Work) {
  Loop Own{Work, Tasks, Threads};
  std::unique_lock Guard(Self->Lock);
  Self->Open.push_back(&Own);
  for (Self->FreeSeats += Threads - 1; Self->Idle < Self->FreeSeats;
       ++Self->Idle)
    Self->Threads.emplace_back([&Shared = *Self] { Shared.serve(); });
  Guard.unlock();
  Self->Opened.notify();
  Own.takeTasks(0);
  Guard.lock();
  std::erase(Self->Open, &Own);
  Self->FreeSeats -= Own.Seats - Own.Seated;
  while (Own.Helpers != 0)
    Self->Left.wait(Guard);
}

unsigned availableCores() {
  return llvm::hardware_concurrency().compute_thread_count();
}

void parallelFor(Workers Threads, size_t Tasks, ThreadPool::Body Work) {
  if (const unsigned Count = Threads.atMost(Tasks).count(); Count > 1)
    Threads.Pool->run(Count, Tasks, Work);
  else
    for (size_t Task = 0; Task < Tasks; ++Task)
      Work(Task, 0);
}

void parallelRanges(Workers Threads, size_t Size,
                    llvm::function_ref<void(unsigned, size_t, size_t)> Work) {
  const size_t Parts = Threads.count();
  parallelFor(Threads, Parts, [&](size_t Part, unsigned) {
    Work(Part, Size * Part / Parts, Size * (Part + 1) / Parts);
  });
}

} // namespace llperf
