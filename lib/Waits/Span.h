// A thread's life is cut into spans, each spent on one activity. Every measure
// of time is a sum of spans.
#pragma once

#include "Waits/TaskEvent.h"

namespace llperf {

/// A thread from its start to its end, since its number may be used again.
struct Life {
  int32_t Pid = -1, Tid = -1;
  /// Within the recording.
  uint64_t Start = 0, End = UINT64_MAX;
  /// Nothing unless its start was recorded.
  Id<Life> Creator;
  ThreadId CreatorName;
};
using LifeId = Id<Life>;

/// One step from a waiter to what it waited for, on a critical path.
struct PathLink {
  enum class Kind : uint8_t { WokenBy, StartedBy, MoreWakers };

  /// The steps before it.
  Id<PathLink> Outer;
  StackNumber Waiter;
  ThreadId Waker;
  WakeCause Cause = WakeCause::Thread;
  Kind What = Kind::WokenBy;

  bool operator==(const PathLink &) const = default;
  template <typename H> friend H AbslHashValue(H State, const PathLink &L) {
    return H::combine(std::move(State), L.Outer, L.Waiter, L.Waker);
  }
};
using LinkId = Id<PathLink>;

/// Why an activity has no stack, where that earns a frame.
enum class StackLack : uint8_t { None, NeverRan, Exiting };

struct Activity {
  ThreadId Thread;
  /// Nothing if none was recorded.
  StackNumber Stack;
  ThreadId Waker;
  LinkId Path;
  int32_t Cpu = -1;
  uint16_t Parallelism = 0;
  TaskState State = TaskState::Running;
  WakeCause Cause = WakeCause::None;
  StackLack Lack = StackLack::None;

  bool operator==(const Activity &) const = default;
  template <typename H> friend H AbslHashValue(H State, const Activity &A) {
    return H::combine(std::move(State),
                      uint64_t(A.Thread.Index) << 32 | A.Stack.Index,
                      uint64_t(A.Waker.Index) << 32 | A.Path.Index,
                      uint64_t(uint32_t(A.Cpu)) << 32 |
                          uint64_t(A.Parallelism) << 8 | uint8_t(A.State));
  }
};

struct Span {
  /// End is not part of it, and is later than Start.
  uint64_t Start = 0, End = 0;
  /// Its length, divided at each moment by the number of running threads. Zero
  /// for a wait.
  uint64_t Latency = 0;
  Activity What;
  LifeId Of, WokenBy;

  uint64_t length() const { return End - Start; }
  /// The latency of that much of it.
  uint64_t latencyOf(uint64_t Length) const {
    return Length == length() ? Latency
                              : __uint128_t(Latency) * Length / length();
  }
};

} // namespace llperf
