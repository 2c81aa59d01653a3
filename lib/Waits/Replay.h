// Replays what the scheduler did, and so cuts each thread's life into spans
// with no gaps: running, runnable, sleeping, on the disk, or unknown.
//
// A wait gets the stack with which it began. Running time gets the stack of the
// thread's next sample, so it is held back until that comes. Nothing else is
// kept, and memory follows the number of threads.
#pragma once

#include "Profile/Query.h"
#include "Waits/UnsampledTime.h"

#include "absl/container/flat_hash_set.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace llperf {

/// What the recording's events can be relied on for.
struct ReplaySettings {
  /// If not, a thread is switched out by its Leaving, and the time at which it
  /// comes back may have to be estimated.
  bool HasSwitchRecords = false;
  bool HasWakes = false, HasSamples = false;
  /// Whether time in the kernel is never sampled.
  bool SamplesOnlyUser = false;
  /// The running time between two samples. Zero if that is unknown.
  uint64_t SampleInterval = 0;
};

class Replay {
public:
  using Namer = std::function<ThreadId(int32_t Pid, int32_t Tid, uint64_t)>;

  /// Emit gets each span once. A thread's spans may come out of order.
  Replay(const ReplaySettings &Settings, Namer NameAt, SpanSink Emit)
      : Settings(Settings), NameAt(std::move(NameAt)), Emit(std::move(Emit)) {}

  /// Records between those times are missing. Tell it before their events.
  void noteLoss(TimeRange Between);
  /// Events come in time order.
  void apply(const TaskEvent &Next);
  /// Ends every life at the last event. EndIsLost says that records are
  /// missing, and that the recording does not say when.
  void finish(bool EndIsLost);

  const Table<Life> &lives() const { return Lives; }
  /// The first thread of what was recorded. Nothing for a whole machine.
  LifeId firstThread() const;
  /// How many waits ended, and for how many of those the time is an estimate.
  uint64_t endedWaits() const { return EndedWaits; }
  uint64_t estimatedWaits() const { return EstimatedWaits; }
  /// How many a SoftInterruptWake ended.
  uint64_t doubtfulWakes() const { return DoubtfulWakes; }
  uint64_t unknownTime() const { return UnknownTime; }

private:
  /// Where a thread stands.
  struct Task {
    LifeId Of;
    /// What it has been doing since then.
    Activity Doing;
    uint64_t Since = 0;
    double LatencySince = 0;
    WaitReason Reason = WaitReason::Unknown;
    /// Whether only its name has been seen, so that Doing is a guess.
    bool IsUnseen = true;
    /// Whether Doing began with a SwitchIn.
    bool WasSwitchedIn = false;
    bool WasWoken = false, IsOver = false;
    /// What its next SwitchOut is about.
    std::optional<TaskEvent> Leaving;
    /// When it was last woken while it still ran.
    uint64_t EarlyWake = 0;

    UnsampledTime Unsampled;
  };

  Task *find(int32_t Tid);
  Task *findByKernelNumber(int32_t Number);
  Task &begin(const TaskEvent &First, uint64_t From);
  Task *subjectOf(const TaskEvent &Next);
  void applyToSubject(Task &Subject, const TaskEvent &Next);

  void fork(const TaskEvent &Next);
  void exec(const TaskEvent &Next);
  void rename(Task &Subject);
  void exit(Task &Subject, int32_t ParentPid);
  void end(Task &Subject);
  void sample(Task &Subject, const TaskEvent &Next);
  void prepareToLeave(Task &Subject, const TaskEvent &Next);
  void leave(Task &Subject, const TaskEvent &Next);
  void enter(Task &Subject, int32_t Cpu);
  void wake(const TaskEvent &Next);
  void foundRunning(Task &Subject, int32_t Cpu, uint64_t LikelyFor = 0);
  LifeId guessWaker(Task &Subject);

  void become(Task &Subject, TaskState State);
  void close(Task &Subject, uint64_t Until, LifeId WokenBy = {});
  void closeAsUnknown(Task &Subject);
  uint64_t knownUntil(uint64_t From, uint64_t End) const;
  bool hadLossSince(uint64_t Start) const {
    return knownUntil(Start, Now) != Now;
  }

  uint64_t mostForOneSample() const;
  uint64_t sampleInterval() const;

  ReplaySettings Settings;
  Namer NameAt;
  SpanSink Emit;

  Table<Life> Lives;
  /// By life.
  std::deque<Task> Tasks;
  absl::flat_hash_map<int32_t, Task *> ByTid, ByKernelNumber;
  bool InPidNamespace = false;
  /// By process: the last of its threads, and of its children, to exit.
  absl::flat_hash_map<int32_t, LifeId> LastThreadExit, LastChildExit;
  absl::flat_hash_map<int32_t, int32_t> ParentOf, LiveThreads;

  absl::flat_hash_set<int32_t> Targets;
  std::optional<int32_t> FirstTarget, Command;

  uint64_t Start = 0, Now = 0;
  /// Grows by each moment's length, divided by the threads that run in it.
  double LatencyClock = 0;
  uint32_t RunningCount = 0;
  /// The starts of the losses, by their ends. None overlap.
  std::map<uint64_t, uint64_t> Losses;
  uint64_t EndedWaits = 0, EstimatedWaits = 0, DoubtfulWakes = 0,
           UnknownTime = 0;
};

} // namespace llperf
