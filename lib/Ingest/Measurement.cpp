#include "Ingest/Measurement.h"

#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

Measurement::Measurement(WaitSources Found, const Query &Wanted,
                         History &Processes)
    : Sources(std::move(Found)), Wanted(Wanted), Sheet(Wanted),
      Replayed(
          Sources.Settings,
          [&Processes](int32_t Pid, int32_t Tid, uint64_t Time) {
            return Processes.at(Pid, Tid, Time).Thread;
          },
          [this](const Span &Spent) {
            if (this->Wanted.Measure == TimeMeasure::CriticalPath)
              Path.add(Spent);
            else
              Sheet.add(Spent);
          }) {}

void Measurement::settle(uint64_t Until, std::span<const TimeRange> Losses) {
  Settled = Until;
  for (const TimeRange Loss : Losses)
    Replayed.noteLoss(Loss);
}

void Measurement::catchUp() {
  for (std::vector<TaskEvent> &Events : std::exchange(Arrived, {}))
    Queue.add(std::move(Events));
  Queue.drain(Settled, [&](const TaskEvent &Next) { Replayed.apply(Next); });
}

llvm::Error Measurement::walkPath() {
  const Table<Life> &Lives = Replayed.lives();
  if (Wanted.PathOf) {
    const auto Found = std::ranges::find(Lives, *Wanted.PathOf, &Life::Tid);
    if (Found == Lives.end())
      return makeError("it has no thread " + llvm::Twine(*Wanted.PathOf) +
                       "; `perf-hist --measure=wall -s tid` lists the threads");
    Path.walk(Lives, LifeId(Found - Lives.begin()), Sheet);
  } else if (const LifeId First = Replayed.firstThread()) {
    Path.walk(Lives, First, Sheet);
  } else if (!Lives.empty()) {
    return makeError("it is of the whole machine, and of no command; choose a "
                     "thread with --path-of TID");
  }
  return llvm::Error::success();
}

llvm::Error Measurement::endReplay(bool EndIsLost) {
  catchUp();
  Replayed.finish(EndIsLost);
  if (Wanted.Measure == TimeMeasure::CriticalPath)
    if (llvm::Error Failure = walkPath())
      return Failure;
  if (Sheet.hasTooManySlots())
    return makeError("its waits would be cut into more than " +
                     llvm::Twine(TimeSheet::MostSlots) +
                     " time slots; give a larger --time-quantum");
  return llvm::Error::success();
}

/// The samples were counted as in any report, so their rows are the sums.
void Measurement::addSums(StackTables Stacks, const Table<Event> &Events) {
  for (const auto [Number, Share] : llvm::enumerate(Stacks)) {
    if (!Share.Samples)
      continue;
    const auto Add = [&, Number = Number, &Share = Share](
                         uint32_t Row, uint64_t Time, Weight Cost) {
      const SampleContext &Context =
          Share.Keys->Contexts[(*Share.Samples)[Row].Context.Index];
      const WaitSources::Role Given = Sources.Roles[Context.Event.Index];
      const bool IsWait = Given == WaitSources::Role::OffCpuSums;
      if (!IsWait)
        Cost.Period = llvm::SaturatingMultiply(
            Cost.Samples, Events[Context.Event].SampleInterval);
      if (Given != WaitSources::Role::None)
        Sheet.addSum(
            {.Thread = Context.Thread,
             .Stack = stackNumber(Row, Number, Stacks.size()),
             .State = IsWait ? TaskState::Sleeping : TaskState::Running},
            Time, Cost);
    };
    for (const ListedSample &Sample : Share.Samples->Listing)
      Add(Sample.Row, Sample.Time, {1, Sample.Period});
    for (size_t Row = 0; !Wanted.Listing && Row < Share.Samples->rows(); ++Row)
      Add(Row, 0, (*Share.Samples)[Row].Cost);
  }
}

CountTables Measurement::makeRows(Profile &Into, StackTables Stacks) {
  if (Sources.FromSums)
    addSums(Stacks, Into.Events);
  Event Own = Sources.describe(Into.Events, Wanted.Measure);
  if (Wanted.WaitsToo)
    Own.RecordedSamples = Own.LostSamples = 0;
  else
    Into.Events.clear();
  Own.GroupLeader = EventId(Into.Events.size());
  Into.Events.add(Own);
  const CountTables Made{&RowKeys, &Rows};
  addMeasuredRows(Sheet, Path, Stacks, Wanted, Into, Made);

  std::vector<std::string> &Warnings = Into.Inputs[0].Warnings;
  llvm::append_range(Warnings, Sources.Warnings);
  if (percent(Replayed.estimatedWaits(), Replayed.endedWaits()) >= 1)
    Warnings.push_back(
        "it does not say when " +
        printed("%.0f%%",
                percent(Replayed.estimatedWaits(), Replayed.endedWaits())) +
        " of the waits ended, so those are estimates; record with "
        "--switch-events");
  if (percent(Replayed.doubtfulWakes(), Replayed.endedWaits()) >= 1)
    Warnings.emplace_back(
        "without the kernel's stacks and names, a wake-up through a local "
        "socket looks like an interrupt; record with -g");
  if (Replayed.unknownTime() != 0)
    Warnings.push_back("records are missing, so " +
                       secondsText(Replayed.unknownTime()) +
                       " of its threads' time is shown as [unknown time]");
  return Made;
}

} // namespace llperf
