// What happened to threads, in one form for every way of recording it.
#pragma once

#include "Profile/Profile.h"
#include "Support/Interner.h"

#include <list>
#include <memory>

namespace llperf {

/// A stack that was sampled. Whoever makes the events knows its frames.
using StackNumber = Id<struct SampledStack>;

/// What a wait's kernel stack says that it was for.
enum class WaitReason : uint8_t { Unknown, Other, Futex, Timer, Child };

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
    /// A soft interrupt did, and no stack says whether it was Tid's own.
    SoftInterruptWake,
  };

  /// Zero for what perf says of the time before the recording.
  uint64_t Time = 0;
  int32_t Pid = -1, Tid = -1, Other = -1, Cpu = -1;
  StackNumber Stack;
  Kind What = Kind::Named;
  /// Of Leaving and SwitchOut: what it is left in.
  TaskState State = TaskState::Unknown;
  WaitReason Reason = WaitReason::Unknown;
};

/// Puts events in time order. They come as a few long runs that are in order,
/// one for each time that perf emptied a CPU's buffer, so it merges those.
/// Events of one time keep the order in which they came.
class TaskEventQueue {
public:
  void add(std::vector<TaskEvent> Events) {
    const auto Owner =
        std::make_shared<const std::vector<TaskEvent>>(std::move(Events));
    for (std::span Rest(*Owner); !Rest.empty();) {
      const Piece Sorted{{Rest.begin(), std::ranges::is_sorted_until(
                                            Rest, {}, &TaskEvent::Time)},
                         Owner};
      Rest = Rest.subspan(Sorted.Events.size());
      if (Newest && Newest->Pieces.back().Events.back().Time <=
                        Sorted.Events.front().Time) {
        Newest->Pieces.push_back(Sorted);
        continue;
      }
      Heap.push_back(std::make_unique<Run>(
          Run{{Sorted.Events.front().Time, Runs++}, {Sorted}}));
      Newest = Heap.back().get();
      std::ranges::push_heap(Heap, startsLater);
    }
  }

  /// Visits and removes the events up to that time.
  template <typename Visitor> void drain(uint64_t Until, Visitor Visit) {
    while (!Heap.empty() && Heap.front()->Order.first <= Until) {
      std::ranges::pop_heap(Heap, startsLater);
      Run &Oldest = *Heap.back();
      const std::pair Limit =
          std::min(std::pair(Until, UINT64_MAX),
                   Heap.size() > 1 ? Heap.front()->Order
                                   : std::pair(UINT64_MAX, UINT64_MAX));
      std::span<const TaskEvent> &Events = Oldest.Pieces.front().Events;
      for (; !Events.empty() &&
             std::pair(Events.front().Time, Oldest.Order.second) < Limit;
           Events = Events.subspan(1))
        Visit(Events.front());
      if (Events.empty())
        Oldest.Pieces.pop_front();
      if (!Oldest.Pieces.empty()) {
        Oldest.Order.first = Oldest.Pieces.front().Events.front().Time;
        std::ranges::push_heap(Heap, startsLater);
        continue;
      }
      if (Newest == &Oldest)
        Newest = nullptr;
      Heap.pop_back();
    }
  }

private:
  struct Piece {
    std::span<const TaskEvent> Events;
    std::shared_ptr<const void> Owner;
  };
  struct Run {
    /// The time of its first event, and its number.
    std::pair<uint64_t, uint64_t> Order;
    /// None is empty.
    std::list<Piece> Pieces;
  };

  static bool startsLater(const std::unique_ptr<Run> &A,
                          const std::unique_ptr<Run> &B) {
    return A->Order > B->Order;
  }

  std::vector<std::unique_ptr<Run>> Heap;
  Run *Newest = nullptr;
  uint64_t Runs = 0;
};

} // namespace llperf
