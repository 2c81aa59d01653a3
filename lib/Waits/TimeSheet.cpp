#include "Waits/TimeSheet.h"

#include "Profile/Overflow.h"

namespace llperf {

/// Ranges from the recording's start are known only once there are spans.
void TimeSheet::selectTimes() {
  std::vector<TimeRange> Given = Wanted.When.Ranges;
  std::ranges::sort(Given, {}, &TimeRange::First);
  for (const TimeRange Next : Given)
    if (!Selected.empty() && Next.First <= Selected.back().Last)
      Selected.back().Last = std::max(Selected.back().Last, Next.Last);
    else
      Selected.push_back(Next);
  if (Selected.empty())
    Selected.emplace_back();
}

void TimeSheet::add(const Span &Spent) {
  const bool IsRunning = Spent.What.State == TaskState::Running;
  if ((Wanted.Measure == TimeMeasure::OffCpu && IsRunning) ||
      !Wanted.countsCpu(Spent.What.Cpu))
    return;
  if (Selected.empty())
    selectTimes();
  for (auto Range = std::ranges::upper_bound(Selected, Spent.Start, {},
                                             &TimeRange::Last);
       Range != Selected.end() && Range->First < Spent.End; ++Range) {
    uint64_t Start = std::max(Spent.Start, Range->First);
    const uint64_t End = std::min(Spent.End, Range->Last);
    if (const uint64_t Quantum = Wanted.TimeQuantum) {
      ExtraSlots = llvm::SaturatingAdd(ExtraSlots, (End - Start) / Quantum);
      if (hasTooManySlots())
        return;
      for (uint64_t Rest = 0; (Rest = Quantum - Start % Quantum) < End - Start;
           Start += Rest)
        addPart(Spent, Start, Start + Rest);
    }
    addPart(Spent, Start, End);
  }
}

void TimeSheet::addPart(const Span &Spent, uint64_t Start, uint64_t End) {
  const uint64_t Cost = Wanted.Measure == TimeMeasure::Latency
                            ? Spent.latencyOf(End - Spent.Start) -
                                  Spent.latencyOf(Start - Spent.Start)
                            : End - Start;
  if (Cost == 0)
    return;
  addSum(Spent.What, Start, {1, Cost});
  if (Wanted.Listing && Wanted.Measure == TimeMeasure::Latency)
    SpanLengths.push_back(End - Start);
}

void TimeSheet::addSum(const Activity &What, uint64_t Time, Weight Cost) {
  Entry Key{What, Wanted.byTime() ? Time - Time % Wanted.TimeQuantum : 0};
  if (!Wanted.ByCpu)
    Key.What.Cpu = -1;
  if (!Wanted.ByParallelism)
    Key.What.Parallelism = 0;
  if (!Wanted.ByWaker) {
    Key.What.Waker = {};
    Key.What.Cause = WakeCause::None;
  }
  const uint32_t Number = Entries(Key);
  Costs.resize(Entries.size());
  addSaturating(Costs[Number], Cost);
  if (Wanted.Listing)
    Listing.push_back({Time, Cost.Period, Number, uint32_t(Listing.size())});
}

} // namespace llperf
