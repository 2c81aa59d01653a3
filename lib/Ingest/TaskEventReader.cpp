#include "Ingest/TaskEventReader.h"

namespace llperf {

using Kind = TaskEvent::Kind;
using Role = WaitSources::Role;

static std::optional<int64_t> valueOf(const FieldLayout *Field, Bytes Raw) {
  return Field ? Field->numberIn(Raw) : 0;
}

/// The low byte has the state. A preempted thread has only a bit above that,
/// whose place has moved between kernels.
static TaskState stateOf(uint64_t Reported) {
  constexpr uint64_t Uninterruptible = 2;
  // Before Linux 4.14, this bit marks a kernel thread that is only idle.
  constexpr uint64_t NoLoad = 0x400;
  if ((Reported & 0xff) == 0)
    return TaskState::Runnable;
  return (Reported & (Uninterruptible | NoLoad)) == Uninterruptible
             ? TaskState::Disk
             : TaskState::Sleeping;
}

TaskEventReader::TaskEventReader(const Header &Head,
                                 std::span<const TraceFormat> Formats,
                                 const SampleDecoder &Decoder,
                                 const WaitSources &Sources,
                                 const Query &Wanted, CodeCatalog &Code)
    : Head(Head), Decoder(Decoder), Sources(Sources), Code(Code),
      WantsWakers(
          Sources.Settings.HasWakes &&
          (Wanted.ByWaker || Wanted.Measure == TimeMeasure::CriticalPath)),
      WantsWaitStacks(Wanted.Stacks && Wanted.Measure != TimeMeasure::Latency) {
  for (const TraceFormat &Format : Formats)
    Layouts.push_back(
        {numberField(Format, "common_flags"), numberField(Format, "common_pid"),
         numberField(Format, "pid"), numberField(Format, "prev_pid"),
         numberField(Format, "prev_state"), numberField(Format, "next_pid")});
}

void TaskEventReader::read(const Record &From,
                           std::vector<TaskEvent> &Into) const {
  const auto Add = [&](Kind What) -> TaskEvent & {
    const Trailer End = Decoder.trailer(From);
    return Into.emplace_back(
        TaskEvent{.Time = End.Time == UINT64_MAX ? 0 : End.Time,
                  .Pid = End.Pid,
                  .Tid = End.Tid,
                  .Cpu = End.Cpu,
                  .What = What});
  };
  switch (From.Type) {
  case RecordType::Switch:
  case RecordType::SwitchCpuWide:
    Add(From.Misc & misc_bit::SwitchOut ? Kind::SwitchOut : Kind::SwitchIn)
        .State = From.Misc & misc_bit::SwitchPreempted ? TaskState::Runnable
                                                       : TaskState::Sleeping;
    return;
  case RecordType::Comm:
    if (const auto Comm = CommRecord::parse(From)) {
      TaskEvent &Added = Add(Comm->IsExec ? Kind::Exec : Kind::Named);
      std::tie(Added.Pid, Added.Tid) = std::tie(Comm->Pid, Comm->Tid);
      if (Added.Time == 0)
        Added.What = Comm->Name == "perf-exec" ? Kind::Command : Kind::Named;
    }
    return;
  case RecordType::Fork:
  case RecordType::Exit:
    if (const auto Task = ForkRecord::parse(From)) {
      const bool IsExit = From.Type == RecordType::Exit;
      TaskEvent &Added = Add(IsExit ? Kind::Exit : Kind::Fork);
      std::tie(Added.Pid, Added.Tid) = std::tie(Task->Pid, Task->Tid);
      Added.Other = IsExit ? Task->ParentPid : Task->ParentTid;
      if (!IsExit && (Task->Synthesized || Added.Time == 0))
        Added.What = Kind::Named;
    }
    return;
  case RecordType::ThreadMap:
    for (const int32_t Tid : threadsInMap(From))
      Into.push_back({.Tid = Tid, .What = Kind::Target});
    return;
  default:
    return;
  }
}

bool TaskEventReader::wantsStack(uint32_t Event) const {
  const Role Given = Sources.Roles[Event];
  return Given == Role::Sampler ||
         (Given != Role::Wake && WantsWaitStacks &&
          Head.Events[Event].has(sample_bit::Callchain));
}

bool TaskEventReader::read(const SampleHead &Sample, const SampleTail &Tail,
                           std::vector<TaskEvent> &Into) {
  TaskEvent Own{.Time = Sample.Time,
                .Pid = Sample.Pid,
                .Tid = Sample.Tid,
                .Cpu = Sample.Cpu,
                .What = Kind::Sample};
  const Role Given = Sources.Roles[Sample.Event];
  const Fields &Known = Layouts[Sample.Event];
  if (Given == Role::Wake) {
    const auto Woken = valueOf(Known.Pid, Tail.Raw);
    const auto Flags = valueOf(Known.Flags, Tail.Raw);
    if (!Woken || !Flags)
      return false;
    Own.Other = int32_t(*Woken);
    // The idle task wakes only on behalf of interrupts.
    const bool IsIdle =
        Sample.Tid == 0 && valueOf(Known.Self, Tail.Raw).value_or(0) == 0;
    Own.What = IsIdle ? Kind::InterruptWake : kindOfWake(*Flags, Tail.Chain);
  } else if (Given != Role::Sampler) {
    Own.What = Kind::Leaving;
    const Clue Found = clueIn(Tail.Chain);
    Own.Reason = Found == Clue::Nameless ? WaitReason::Unknown
                 : Found == Clue::Futex  ? WaitReason::Futex
                 : Found == Clue::Timer  ? WaitReason::Timer
                 : Found == Clue::Child  ? WaitReason::Child
                                         : WaitReason::Other;
    if (Given == Role::SchedulerSwitch)
      return readSwitch(Known, Tail.Raw, Own, Into);
  }
  Into.push_back(Own);
  return true;
}

bool TaskEventReader::readSwitch(const Fields &Known, Bytes Raw, TaskEvent Own,
                                 std::vector<TaskEvent> &Into) const {
  const auto State = valueOf(Known.PreviousState, Raw);
  const auto Previous = valueOf(Known.PreviousPid, Raw);
  const auto Next = valueOf(Known.NextPid, Raw);
  if (!State || !Previous || !Next)
    return false;
  Own.State = stateOf(*State);
  Own.Other = int32_t(*Previous);
  Into.push_back(Own);
  if (!Sources.Settings.HasSwitchRecords)
    Into.push_back({.Time = Own.Time,
                    .Other = int32_t(*Next),
                    .Cpu = Own.Cpu,
                    .What = Kind::Chosen});
  return true;
}

/// A thread that sends to a local socket delivers the packet itself, as a soft
/// interrupt. Only its stack tells that from one that interrupted it.
Kind TaskEventReader::kindOfWake(uint64_t Flags, Words Chain) {
  constexpr uint64_t Hard = 0x08, Soft = 0x10, NonMaskable = 0x40;
  if (Flags & (Hard | NonMaskable))
    return Kind::InterruptWake;
  const Clue Found = Flags & Soft ? clueIn(Chain) : Clue::Send;
  return Found == Clue::Send                      ? Kind::Wake
         : Found == Clue::Nameless && WantsWakers ? Kind::SoftInterruptWake
                                                  : Kind::InterruptWake;
}

TaskEventReader::Clue TaskEventReader::clueIn(Words Chain) {
  constexpr auto Parts = std::to_array<std::pair<std::string_view, Clue>>({
      {"futex", Clue::Futex},
      {"nanosleep", Clue::Timer},
      {"do_wait", Clue::Child},
      {"dev_queue_xmit", Clue::Send},
      {"finish_output", Clue::Send},
      {"irq_exit", Clue::Interrupt},
      {"sysvec_", Clue::Interrupt},
      {"_interrupt", Clue::Interrupt},
  });
  Clue Best = Clue::Nameless;
  if (!WantsWakers || Chain.Count == 0 || Chain[0] != chain_marker::Kernel)
    return Best;
  for (size_t At = 1; At < Chain.Count && Chain[At] < chain_marker::Lowest &&
                      Best <= Clue::None;
       ++At) {
    const auto [Known, IsNew] = Clues.try_emplace(Chain[At], Clue::None);
    if (IsNew) {
      const llvm::StringRef Name = Code.kernelFunction(Chain[At] - 1);
      if (Name.empty())
        Known->second = Clue::Nameless;
      for (const auto &[Part, Meaning] : Parts)
        if (Name.contains(Part) && !Name.contains("interruptible"))
          Known->second = Meaning;
    }
    Best = std::max(Best, Known->second);
  }
  return Best;
}

} // namespace llperf
