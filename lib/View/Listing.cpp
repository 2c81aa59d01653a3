#include "View/Listing.h"

#include "Support/Interner.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace llperf {

TimedSample::TimedSample(const Profile &Data, const ListedSample &Listed)
    : ListedSample(Listed) {
  // A measure is the last event, if there is one. This spares two loads.
  if (Data.Events.back().Measured == TimeMeasure::None &&
      Data.Inputs.size() == 1)
    return;
  const TimeMeasure Measure =
      Data.Events[Data.context(Data.Samples[Row]).Event].Measured;
  if (Measure != TimeMeasure::None)
    Length =
        Measure == TimeMeasure::Latency ? Data.SpanLengths[Number] : Period;
}

uint64_t TimedSample::periodWithin(Interval Part) const {
  const auto Until = [&](uint64_t Moment) -> uint64_t {
    const uint64_t Passed = std::clamp(Moment, Time, end()) - Time;
    return Length == Period ? Passed : __uint128_t(Period) * Passed / Length;
  };
  return Until(Part.End) - Until(Part.Start);
}

std::vector<Weight> costsDuring(const Profile &Data, const Intervals &Times) {
  std::vector<Weight> Costs(Data.Samples.size());
  auto Next = Times.begin();
  for (const ListedSample &Listed : Data.Listing) {
    while (Next != Times.end() && Next->End <= Listed.Time)
      ++Next;
    if (Next == Times.end())
      break;
    const TimedSample Sample(Data, Listed);
    if (Sample.Length == 0 && Next->Start <= Sample.Time)
      Costs[Sample.Row] += {1, Sample.Period};
    if (Sample.Length == 0)
      continue;
    for (auto Part = Next; Part != Times.end() && Part->Start < Sample.end();
         ++Part)
      Costs[Sample.Row] += {Part == Next, Sample.periodWithin(*Part)};
  }
  return Costs;
}

Intervals recordedTimes(const Profile &Data) {
  std::vector<Interval> All;
  for (const RecordingInfo &Input : Data.Inputs)
    llvm::append_range(All, Input.Time.Selected);
  return unite(std::move(All));
}

TimeSlots::TimeSlots(const Intervals &Times, uint64_t Width) : Width(Width) {
  if (!Times.empty())
    Whole = {Times.front().Start / Width * Width, Times.back().End};
}

TimeSlots TimeSlots::atMost(uint64_t Most, const Intervals &Times,
                            uint64_t Narrowest) {
  constexpr uint64_t Widest = 1'000'000'000'000'000'000;
  for (uint64_t Power = 1;; Power *= 10)
    for (const uint64_t Width : {Power, 2 * Power, 5 * Power})
      if (const TimeSlots Slots(Times, Width);
          Width == Widest || (Width >= Narrowest && Slots.size() <= Most))
        return Slots;
}

/// A counting sort, which leaves each account's costs in time order.
static std::vector<SlotCost> sortByAccount(const std::vector<SlotCost> &Costs,
                                           size_t Accounts) {
  std::vector<size_t> Places(Accounts + 1);
  for (const SlotCost &Next : Costs)
    ++Places[Next.Account + 1];
  std::partial_sum(Places.begin(), Places.end(), Places.begin());
  std::vector<SlotCost> Sorted(Costs.size());
  for (const SlotCost &Next : Costs)
    Sorted[Places[Next.Account]++] = Next;
  return Sorted;
}

std::vector<SlotCost> addUpOverTime(const Profile &Data,
                                    std::span<const uint32_t> AccountOfRow,
                                    const TimeSlots &Slots,
                                    const Intervals &Only) {
  size_t Accounts = 0;
  for (const uint32_t Account : AccountOfRow)
    Accounts = std::max<size_t>(Accounts, Account + 1);
  std::vector<SlotCost> Costs;
  // By account: its entry for the slot in hand, if it has one yet.
  std::vector<uint32_t> Latest(Accounts, NoIndex);
  // The spans that reach into that slot from earlier ones.
  std::vector<TimedSample> Lasting;
  auto Next = Data.Listing.begin();
  for (uint32_t Slot = 0; Slot < Slots.size(); ++Slot) {
    Interval Times = Slots[Slot];
    Times = {Slot == 0 ? 0 : Times.Start,
             Slot + 1 == Slots.size() ? UINT64_MAX : Times.End};
    const Intervals Parts = intersect({Times}, Only);
    const auto Add = [&](const TimedSample &Sample, bool IsNew) {
      const uint32_t Account = AccountOfRow[Sample.Row];
      for (const Interval Part : Parts) {
        if (Sample.Time >= Part.End ||
            Sample.end() + (Sample.Length == 0) <= Part.Start)
          continue;
        uint32_t &Entry = Latest[Account];
        if (Entry == NoIndex || Costs[Entry].Slot != Slot) {
          Entry = Costs.size();
          Costs.push_back({Account, Slot});
        }
        Costs[Entry].Cost +=
            {std::exchange(IsNew, false),
             Sample.Length == 0 ? Sample.Period : Sample.periodWithin(Part)};
      }
      return Sample.end() > Times.End;
    };
    std::erase_if(Lasting,
                  [&](const TimedSample &Span) { return !Add(Span, false); });
    for (; Next != Data.Listing.end() &&
           (Next->Time < Times.End || Times.End == UINT64_MAX);
         ++Next)
      if (AccountOfRow[Next->Row] != NoIndex)
        if (const TimedSample Sample(Data, *Next); Add(Sample, true))
          Lasting.push_back(Sample);
  }
  return sortByAccount(Costs, Accounts);
}

} // namespace llperf
