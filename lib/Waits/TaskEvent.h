// What happened to threads, in one form for every way of recording it.
#pragma once

#include "Profile/Profile.h"
#include "Support/Interner.h"

#include <deque>
#include <memory>

namespace llperf {

/// A stack that was sampled. Whoever makes the events knows its frames.
using StackNumber = Id<struct SampledStack>;

/// What a wait's kernel stack says that it was for.
enum class WaitReason : uint8_t { Other, Timer, Child };

/// Tracepoints hold the numbers that the kernel has for threads. Inside a pid
/// namespace those are not the recording's.
struct TaskEvent {
  enum class Kind : uint8_t {
    /// perf was attached to Tid; -1 stands for the whole machine.
    Target,
    /// It is the command that perf is about to start.
    Command,
    /// It exists, perhaps under a new name.
    Named,
    Exec,
    /// Other is the thread that made it.
    Fork,
    /// Other is the parent of its process.
    Exit,
    /// It was running, in Stack.
    Sample,
    /// The scheduler is about to switch it out. Other is the kernel's number
    /// for it, if that is known.
    Leaving,
    SwitchOut,
    SwitchIn,
    /// The scheduler switched to the kernel's thread Other.
    Chosen,
    /// It woke the kernel's thread Other.
    Wake,
    /// An interrupt did.
    InterruptWake,
  };

  /// Zero for what perf says of the time before the recording.
  uint64_t Time = 0;
  int32_t Pid = -1, Tid = -1, Other = -1, Cpu = -1;
  StackNumber Stack;
  Kind What = Kind::Named;
  /// Of Leaving and SwitchOut: what it is left in.
  TaskState State = TaskState::Unknown;
  WaitReason Reason = WaitReason::Other;
};

/// Puts events in time order. They come as a few long runs that are in order,
/// one for each time that perf emptied a CPU's buffer, so it merges those.
/// Events of one time keep the order in which they came.
class TaskEventQueue {
public:
  void add(std::span<const TaskEvent> Events) {
    for (const TaskEvent &Next : Events) {
      if (Newest && Newest->Events.back().Time <= Next.Time) {
        Newest->Events.push_back(Next);
        continue;
      }
      Heap.push_back(std::make_unique<Run>(Run{Runs++, {Next}}));
      Newest = Heap.back().get();
      std::ranges::push_heap(Heap, startsLater);
    }
  }

  /// Visits and removes the events up to that time.
  template <typename Visitor> void drain(uint64_t Until, Visitor Visit) {
    while (!Heap.empty() && Heap.front()->Events.front().Time <= Until) {
      std::ranges::pop_heap(Heap, startsLater);
      std::deque<TaskEvent> &Events = Heap.back()->Events;
      do {
        Visit(Events.front());
        Events.pop_front();
      } while (!Events.empty() && Events.front().Time <= Until &&
               !startsLater(Heap.back(), Heap.front()));
      if (!Events.empty()) {
        std::ranges::push_heap(Heap, startsLater);
        continue;
      }
      if (Newest == Heap.back().get())
        Newest = nullptr;
      Heap.pop_back();
    }
  }

private:
  struct Run {
    uint64_t Number;
    /// Never empty.
    std::deque<TaskEvent> Events;
  };

  static bool startsLater(const std::unique_ptr<Run> &A,
                          const std::unique_ptr<Run> &B) {
    return std::pair(A->Events.front().Time, A->Number) >
           std::pair(B->Events.front().Time, B->Number);
  }

  std::vector<std::unique_ptr<Run>> Heap;
  Run *Newest = nullptr;
  uint64_t Runs = 0;
};

} // namespace llperf
