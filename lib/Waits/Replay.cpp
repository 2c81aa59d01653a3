#include "Waits/Replay.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace llperf {

using enum TaskState;
using Kind = TaskEvent::Kind;

constexpr uint64_t Microsecond = 1000, Millisecond = 1000 * Microsecond;
/// The records of one switch lie within this time of each other.
constexpr uint64_t SwitchLength = 100 * Microsecond;

static bool isAsleep(TaskState State) {
  return State == Sleeping || State == Disk;
}

void Replay::noteLoss(TimeRange Between) {
  auto Next = Losses.lower_bound(Between.First);
  for (; Next != Losses.end() && Next->second <= Between.Last;
       Next = Losses.erase(Next))
    Between = {std::min(Between.First, Next->second),
               std::max(Between.Last, Next->first)};
  Losses.emplace(Between.Last, Between.First);
}

uint64_t Replay::knownUntil(uint64_t From, uint64_t End) const {
  const auto Loss = Losses.upper_bound(From);
  return Loss == Losses.end() ? End : std::clamp(Loss->second, From, End);
}

Replay::Task *Replay::find(int32_t Tid) {
  const auto Found = ByTid.find(Tid);
  return Found == ByTid.end() ? nullptr : Found->second;
}

Replay::Task *Replay::findByKernelNumber(int32_t Number) {
  Task *Found = nullptr;
  if (!InPidNamespace)
    Found = find(Number);
  else if (const auto Known = ByKernelNumber.find(Number);
           Known != ByKernelNumber.end())
    Found = Known->second;
  return Found && !Found->IsOver ? Found : nullptr;
}

Replay::Task &Replay::begin(const TaskEvent &First, uint64_t From) {
  Task &Added = Tasks.emplace_back();
  Added.Of = Lives.add({First.Pid, First.Tid, From});
  Added.Doing = {.Thread = NameAt(First.Pid, First.Tid, First.Time),
                 .State = Sleeping};
  Added.Since = From;
  ByTid[First.Tid] = &Added;
  ++LiveThreads[First.Pid];
  return Added;
}

/// Null for the idle task, and for what is left of a thread after its exit.
Replay::Task *Replay::subjectOf(const TaskEvent &Next) {
  if (Next.Tid <= 0)
    return nullptr;
  if (Task *Known = find(Next.Tid))
    return Known->IsOver ? nullptr : Known;
  // It was there from the start, unless its fork may have been lost.
  return &begin(Next, hadLossSince(Start) ? Now : Start);
}

void Replay::apply(const TaskEvent &Next) {
  if (Start == 0 && Next.Time != 0) {
    Start = Now = Next.Time;
    for (Task &Earlier : Tasks)
      Lives[Earlier.Of].Start = Earlier.Since = Start;
  }
  if (Next.Time > Now)
    LatencyClock += double(Next.Time - std::exchange(Now, Next.Time)) /
                    std::max(RunningCount, 1U);
  switch (Next.What) {
  case Kind::Target:
    Targets.insert(Next.Tid);
    FirstTarget = FirstTarget.value_or(Next.Tid);
    return;
  case Kind::Fork:
    return fork(Next);
  case Kind::Exec:
    return exec(Next);
  case Kind::Chosen:
    if (Task *Subject = findByKernelNumber(Next.Other))
      enter(*Subject, Next.Cpu);
    return;
  case Kind::Wake:
  case Kind::InterruptWake:
  case Kind::SoftInterruptWake:
    return wake(Next);
  default:
    if (Task *Subject = subjectOf(Next))
      applyToSubject(*Subject, Next);
  }
}

void Replay::applyToSubject(Task &Subject, const TaskEvent &Next) {
  switch (Next.What) {
  case Kind::Command:
    Command = Next.Tid;
    return;
  case Kind::Named:
    return rename(Subject);
  case Kind::Sample:
    return sample(Subject, Next);
  case Kind::SwitchIn:
    return enter(Subject, Next.Cpu);
  case Kind::Exit:
    foundRunning(Subject, Next.Cpu);
    return exit(Subject, Next.Other);
  case Kind::Leaving:
    foundRunning(Subject, Next.Cpu);
    prepareToLeave(Subject, Next);
    if (!Settings.HasSwitchRecords)
      leave(Subject, Next);
    return;
  default:
    foundRunning(Subject, Next.Cpu);
    leave(Subject, Next);
  }
}

void Replay::fork(const TaskEvent &Next) {
  if (Next.Tid <= 0)
    return;
  if (Task *Earlier = find(Next.Tid); Earlier && !Earlier->IsOver) {
    closeAsUnknown(*Earlier);
    end(*Earlier);
  }
  const Task *Creator = find(Next.Other);
  Task &Child = begin(Next, Now);
  Child.Doing.State = Runnable;
  Child.Doing.Cpu = Next.Cpu;
  Child.IsUnseen = false;
  Child.WasWoken = true;
  if (!Creator)
    return;
  Lives[Child.Of].Creator = Creator->Of;
  Lives[Child.Of].CreatorName = Creator->Doing.Thread;
  if (Next.Pid == Next.Tid)
    ParentOf[Next.Pid] = Lives[Creator->Of].Pid;
}

void Replay::exec(const TaskEvent &Next) {
  // A thread other than the first goes on under the first one's number.
  if (const Task *First = find(Next.Tid); First && First->IsOver) {
    for (auto Other = Tasks.begin() + First->Of.Index; Other != Tasks.end();
         ++Other)
      if (!Other->IsOver && Lives[Other->Of].Pid == Next.Pid)
        end(*Other);
    begin(Next, Now);
  }
  Task *Subject = subjectOf(Next);
  if (!Subject)
    return;
  foundRunning(*Subject, Next.Cpu);
  rename(*Subject);
  Subject->Unsampled.end(sampleInterval(), Emit);
}

void Replay::rename(Task &Subject) {
  if (Subject.Doing.State == Running)
    close(Subject, Now);
  const Life &Own = Lives[Subject.Of];
  Subject.Doing.Thread = NameAt(Own.Pid, Own.Tid, Now);
}

void Replay::exit(Task &Subject, int32_t ParentPid) {
  end(Subject);
  LastThreadExit[Lives[Subject.Of].Pid] = Subject.Of;
  if (LiveThreads[Lives[Subject.Of].Pid] == 0)
    LastChildExit[ParentPid] = Subject.Of;
}

void Replay::end(Task &Subject) {
  close(Subject, Now);
  become(Subject, Unknown);
  Subject.Unsampled.end(sampleInterval(), Emit);
  Subject.IsOver = true;
  --LiveThreads[Lives[Subject.Of].Pid];
  Lives[Subject.Of].End = Now;
}

void Replay::sample(Task &Subject, const TaskEvent &Next) {
  // An interrupt can fall between the records of a switch.
  if (Subject.Doing.State != Running && !Subject.IsUnseen &&
      !hadLossSince(Subject.Since) &&
      (Settings.HasSwitchRecords ||
       (!Subject.WasWoken && Now - Subject.Since < SwitchLength)))
    return;
  foundRunning(Subject, Next.Cpu, Settings.SampleInterval);
  close(Subject, Now);
  Subject.Unsampled.sample(Next.Stack, Emit);
}

/// Two events may sample one switch: one for the state, and one for the stack.
void Replay::prepareToLeave(Task &Subject, const TaskEvent &Next) {
  if (Next.Other > 0) {
    InPidNamespace |= Next.Other != Next.Tid;
    if (InPidNamespace)
      ByKernelNumber[Next.Other] = &Subject;
  }
  const TaskEvent Earlier = Subject.Leaving.value_or(Next);
  TaskEvent &Both = Subject.Leaving.emplace(Next);
  if (hadLossSince(Earlier.Time))
    return;
  if (!Next.Stack)
    Both.Stack = Earlier.Stack;
  if (Next.State == Unknown)
    Both.State = Earlier.State;
  Both.Reason = std::max(Next.Reason, Earlier.Reason);
}

void Replay::leave(Task &Subject, const TaskEvent &Next) {
  TaskEvent Sampled = std::exchange(Subject.Leaving, {}).value_or(Next);
  if (hadLossSince(std::min(Sampled.Time, Now)))
    Sampled = Next;
  close(Subject, Now);
  become(Subject, Sampled.State != Unknown ? Sampled.State
                  : Next.State != Unknown  ? Next.State
                                           : Sleeping);
  Subject.Doing.Stack = Sampled.Stack;
  Subject.Reason = Sampled.Reason;
  Subject.WasWoken = false;
}

void Replay::enter(Task &Subject, int32_t Cpu) {
  if (Subject.Doing.State == Running) {
    if (Subject.WasSwitchedIn)
      closeAsUnknown(Subject);
  } else {
    const LifeId WokenBy = guessWaker(Subject);
    if (Subject.Doing.Cpu < 0)
      Subject.Doing.Cpu = Cpu;
    close(Subject, Now, WokenBy);
    become(Subject, Running);
    ++EndedWaits;
  }
  Subject.Doing.Cpu = Cpu;
  Subject.IsUnseen = false;
  Subject.WasSwitchedIn = true;
}

/// It must be running now, although it may not have been seen to start.
void Replay::foundRunning(Task &Subject, int32_t Cpu, uint64_t LikelyFor) {
  if (Subject.Doing.State != Running) {
    if (Subject.Doing.Cpu < 0)
      Subject.Doing.Cpu = Cpu;
    const bool SeesEverySwitch =
        Settings.HasSwitchRecords || Targets.contains(-1);
    if (Subject.IsUnseen && SeesEverySwitch) {
      // It has been running from the start.
    } else if (Settings.HasSwitchRecords || hadLossSince(Subject.Since)) {
      closeAsUnknown(Subject);
    } else {
      const LifeId WokenBy = guessWaker(Subject);
      if (!Subject.WasWoken)
        close(Subject, Now - std::min(LikelyFor, Now - Subject.Since), WokenBy);
      ++EndedWaits;
      EstimatedWaits += !Subject.IsUnseen;
    }
    become(Subject, Running);
    Subject.LatencySince -= double(Now - Subject.Since) / RunningCount;
    Subject.IsUnseen = Subject.WasSwitchedIn = false;
  }
  if (Cpu >= 0)
    Subject.Doing.Cpu = Cpu;
}

void Replay::wake(const TaskEvent &Next) {
  Task *Subject = findByKernelNumber(Next.Other);
  if (!Subject)
    return;
  if (!isAsleep(Subject->Doing.State)) {
    Subject->EarlyWake = Subject->WasWoken ? Subject->EarlyWake : Now;
    return;
  }
  // The kernel also tells the woken thread of wakers that are not recorded.
  Task *Waker = Next.What == Kind::Wake ? find(Next.Tid) : nullptr;
  if (Waker == Subject)
    Waker = nullptr;
  if (Waker && !Waker->IsOver && !Settings.HasSwitchRecords)
    foundRunning(*Waker, Next.Cpu);
  LifeId WokenBy = Waker ? Waker->Of : LifeId();
  Activity &Doing = Subject->Doing;
  Doing.Waker = Waker ? Waker->Doing.Thread : ThreadId();
  Doing.Cause = Waker                     ? WakeCause::Thread
                : Next.What != Kind::Wake ? WakeCause::Interrupt
                                          : WakeCause::Outside;
  DoubtfulWakes += Next.What == Kind::SoftInterruptWake;
  // A thread loses its number late in its exit.
  if (Doing.Cause == WakeCause::Outside && Next.Tid < 0)
    WokenBy = guessWaker(*Subject);
  // After a loss it may have moved on to another wait.
  const StackNumber Stack =
      hadLossSince(Subject->Since) ? StackNumber() : Doing.Stack;
  close(*Subject, Now, WokenBy);
  become(*Subject, Runnable);
  Doing.Stack = Stack;
  Subject->IsUnseen = false;
  Subject->WasWoken = true;
}

/// For a wait whose wake-up was not recorded. An exiting thread's events are
/// closed before it wakes those who join it, wait for it or read its pipes.
LifeId Replay::guessWaker(Task &Subject) {
  Activity &Doing = Subject.Doing;
  if (!isAsleep(Doing.State) || !Settings.HasWakes)
    return {};
  if (Subject.EarlyWake != 0 &&
      Subject.Since - std::min(Subject.EarlyWake, Subject.Since) <
          SwitchLength &&
      Now - Subject.Since < 10 * Millisecond) {
    Doing.State = Runnable;
    return {};
  }
  Doing.Cause = Subject.Reason == WaitReason::Timer ? WakeCause::Interrupt
                                                    : WakeCause::Unseen;
  if (Subject.Reason == WaitReason::Timer || Doing.State == Disk)
    return {};
  LifeId WokenBy;
  const auto Consider = [&](const auto &LastExits, int32_t Pid,
                            uint64_t Slack) {
    const auto Found = LastExits.find(Pid);
    if (WokenBy || Found == LastExits.end())
      return;
    const Life &Exited = Lives[Found->second];
    if (Exited.End >= Subject.Since && Now - Exited.End <= Slack)
      WokenBy = Found->second;
  };
  const int32_t Pid = Lives[Subject.Of].Pid;
  // A thread's exit wakes only a futex, and a process's anything else.
  if (Subject.Reason == WaitReason::Unknown ||
      Subject.Reason == WaitReason::Futex)
    Consider(LastThreadExit, Pid, 20 * Millisecond);
  // Freeing a large process's memory takes long.
  if (Subject.Reason != WaitReason::Futex)
    Consider(LastChildExit, Pid,
             Subject.Reason == WaitReason::Child ? UINT64_MAX
                                                 : 20 * Millisecond);
  if (const auto Parent = ParentOf.find(Pid);
      Parent != ParentOf.end() && Subject.Reason <= WaitReason::Other)
    Consider(LastChildExit, Parent->second, 10 * Millisecond);
  if (WokenBy) {
    Doing.Cause = WakeCause::Exit;
    Doing.Waker = Tasks[WokenBy.Index].Doing.Thread;
  }
  return WokenBy;
}

void Replay::become(Task &Subject, TaskState State) {
  RunningCount += (State == Running) - (Subject.Doing.State == Running);
  Subject.Doing = {
      .Thread = Subject.Doing.Thread, .Cpu = Subject.Doing.Cpu, .State = State};
  Subject.LatencySince = LatencyClock;
  if (State == Running)
    Subject.WasWoken = false;
}

/// Ends the span in hand. From the first loss in it, it may have been anything.
void Replay::close(Task &Subject, uint64_t Until, LifeId WokenBy) {
  Span Whole{std::exchange(Subject.Since, Until),
             Until,
             0,
             Subject.Doing,
             Subject.Of,
             WokenBy};
  const double LatencySince = std::exchange(Subject.LatencySince, LatencyClock);
  if (Whole.length() == 0)
    return;
  Activity &What = Whole.What;
  if (What.State == Running) {
    const double Latency = LatencyClock - LatencySince;
    Whole.Latency = uint64_t(std::clamp(
        std::round(LatencyClock) - std::round(LatencySince), 0.0, 0x1p63));
    What.Parallelism = uint16_t(
        std::clamp(std::round(double(Whole.length()) / std::max(Latency, 1e-3)),
                   1.0, double(UINT16_MAX)));
  }
  Span Known = Whole;
  Known.End = knownUntil(Whole.Start, Until);
  if (Known.End != Until) {
    Known.Latency = Whole.latencyOf(Known.length());
    Known.WokenBy = {};
    Known.What.Waker = {};
    Known.What.Cause = WakeCause::None;
    UnknownTime += Until - Known.End;
    Emit({Known.End,
          Until,
          Whole.Latency - Known.Latency,
          {.Thread = What.Thread, .Cpu = What.Cpu, .State = Unknown},
          Subject.Of});
  }
  if (Known.length() == 0)
    return;
  if (isAsleep(What.State) && Known.What.Cause == WakeCause::None)
    Known.What.Cause = WakeCause::Unknown;
  if (What.State == Running && Settings.HasSamples)
    Subject.Unsampled.hold(Known, sampleInterval(), mostForOneSample(), Emit);
  else
    Emit(Known);
}

/// For when events contradict each other, so that some must be missing.
void Replay::closeAsUnknown(Task &Subject) {
  if (hadLossSince(Subject.Since))
    return close(Subject, Now);
  const TaskState Was = Subject.Doing.State;
  UnknownTime += Now - Subject.Since;
  become(Subject, Unknown);
  close(Subject, Now);
  become(Subject, Was);
}

uint64_t Replay::sampleInterval() const {
  return Settings.SampleInterval ? Settings.SampleInterval : 10 * Millisecond;
}

uint64_t Replay::mostForOneSample() const {
  const bool IsStrict = Settings.SamplesOnlyUser && Settings.SampleInterval;
  return llvm::SaturatingMultiplyAdd<uint64_t>(
      sampleInterval() / 2, IsStrict ? 1 : 18, sampleInterval());
}

void Replay::finish(bool EndIsLost) {
  const bool HasAllThreads = Targets.empty() || Targets.contains(-1);
  for (Task &Subject : Tasks) {
    if (Subject.IsOver)
      continue;
    // perf also names the first thread of a process that it records a part of.
    if (Subject.IsUnseen && !HasAllThreads &&
        !Targets.contains(Lives[Subject.Of].Tid))
      Subject.Since = Now;
    else if (EndIsLost)
      closeAsUnknown(Subject);
    else if (Subject.IsUnseen)
      Subject.Doing.Lack = StackLack::NeverRan;
    end(Subject);
  }
}

LifeId Replay::firstThread() const {
  const std::optional<int32_t> Tid = Command ? Command : FirstTarget;
  const auto Found = std::ranges::find_if(
      Lives, [&](const Life &Next) { return !Tid || Next.Tid == *Tid; });
  return Found == Lives.end() ? LifeId() : LifeId(Found - Lives.begin());
}

} // namespace llperf
