#include "View/Timeline.h"

#include "View/KeyedView.h"
#include "View/Oddities.h"
#include "View/SystemCode.h"
#include "View/Totals.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace llperf {
namespace {

constexpr uint64_t SlotLimit = 100'000;
constexpr size_t MostLeaders = 5;

std::string joined(const std::string &First, const std::string &Second) {
  return First.empty() || Second.empty() ? First + Second
                                         : First + ' ' + Second;
}

class TimelineBuilder {
public:
  TimelineBuilder(const View &Samples, const TimelineSettings &Settings,
                  Timeline &Line)
      : Samples(Samples), Data(Samples.profile()),
        Counted(Data.Events[Line.Event]), Line(Line),
        Keyed(Samples, Settings.Keys,
              Samples.keyContext(Settings.FullSourcePaths)),
        IsSystem(findSystemSites(Data, Samples.sites())) {
    std::vector<std::string_view> Functions;
    for (const Interner<KeyValue> &Values : Keyed.Values)
      for (uint32_t I = 0; I < Values.size(); ++I)
        if (Values[I].namesFunction())
          Functions.push_back(Values[I].Name);
    Names = {std::move(Functions), Samples.nameStyle(), Samples.threads()};
    traceRows();
  }

  /// Fills in the slots that cover those times, and marks them.
  void build(const Intervals &Times);
  void findSilence();

private:
  std::string textOf(const ValueList &Part, SiteId Code = {}) const;
  bool isWait(size_t Row) const {
    return Data.context(Data.Samples[Row]).State != TaskState::Running;
  }
  SiteId waiterOf(const SampleCount &Wait) const;
  void traceRows();
  void makeSlots(std::span<const SlotCost> Costs);
  std::vector<LabelCost> addUpLabels(std::span<const SlotCost> Costs);

  const View &Samples;
  const Profile &Data;
  const Event &Counted;
  Intervals Recorded;
  TimeSlots Slots{{}, 1};
  Timeline &Line;
  KeyedView Keyed;
  std::vector<uint8_t> IsSystem;
  FunctionNames Names;

  /// By class: its text, and which to name among those that rose alike. That is
  /// the program's own code, and then the innermost.
  Interner<std::string> Classes;
  std::vector<uint64_t> RankOfClass, RankOfLabel;
  /// By context part and class.
  PairInterner Labels;
  TraceSet Traces;
  std::vector<uint32_t> TraceOfRow;
};

/// Code with no name goes by its object, since its addresses lead nothing.
std::string TimelineBuilder::textOf(const ValueList &Part, SiteId Code) const {
  std::string Text;
  for (const auto &[Values, Number] : llvm::zip(Keyed.Values, Part)) {
    if (Number == NoIndex)
      continue;
    const KeyValue &Value = Values[Number];
    Text = joined(Text, Code && Value.Form == ValueForm::Address
                            ? Samples.shownName(Code)
                            : formatValue(Value, Names, Decoration::Bare));
  }
  return Text;
}

/// The program's innermost frame, or else the innermost outside the kernel.
SiteId TimelineBuilder::waiterOf(const SampleCount &Wait) const {
  SiteId InLibrary;
  for (const LocationId Caller : Wait.Callers) {
    const Location &Where = Data.Locations[Caller];
    if (Where.Mode != CpuMode::User || Data.Objects[Where.Object].isMarker() ||
        Samples.sites().frames(Caller).empty())
      continue;
    if (!IsSystem[Caller.Index])
      return SiteTable::sampled(Caller);
    InLibrary = InLibrary ? InLibrary : SiteTable::sampled(Caller);
  }
  return InLibrary;
}

void TimelineBuilder::traceRows() {
  constexpr uint64_t IsOwnCode = uint64_t(1) << 32;
  Grouping How{.GroupOfContext = Samples.groupByEvent({&Line.Event, 1}),
               .Paths = Data.HasStacks ? Grouping::Frames::All
                                       : Grouping::Frames::None,
               .ByRow = true};
  How.ClassOfSite = Samples.sites().map(Keyed.IsByAddress, [&](SiteId Which) {
    const uint32_t Class =
        Classes(textOf(Keyed.CodeParts[Keyed.PartOfSite[Which.Index]], Which));
    const LocationId Where = Samples.sites()[Which].Where;
    const bool IsCode =
        Where && !Data.Objects[Data.Locations[Where].Object].isMarker();
    RankOfClass.resize(Classes.size(),
                       IsCode && !IsSystem[Which.Index] ? IsOwnCode : 0);
    return Class;
  });
  Traces = Samples.trace(How);

  TraceOfRow.assign(Data.Samples.size(), NoIndex);
  absl::flat_hash_map<std::pair<ClassId, SiteId>, ClassId> Waits;
  Stack<ClassId> Last;
  for (auto [Number, Next] : llvm::enumerate(Traces.Traces)) {
    const uint32_t Row = Next.Group.Index;
    TraceOfRow[Row] = Number;
    const ClassId *Frame = std::ranges::mismatch(Next.Path, Last).in1;
    for (Last = Next.Path; Frame != Last.end(); ++Frame) {
      uint64_t &Rank = RankOfClass[Frame->Index];
      Rank =
          std::max<uint64_t>(Rank, (Rank & IsOwnCode) | (Frame - Last.begin()));
    }
    // `[sleeping]` alone would lead every slot, and say nothing.
    const SiteId Waiter = isWait(Row) ? waiterOf(Data.Samples[Row]) : SiteId();
    if (!Waiter || How.ClassOfSite[Waiter.Index] == Next.Own.Index)
      continue;
    ClassId &Known = Waits[{Next.Own, Waiter}];
    if (!Known)
      Known = ClassId(Classes(joined(Classes[How.ClassOfSite[Waiter.Index]],
                                     Classes[Next.Own.Index])));
    Next.Own = Known;
  }
  RankOfClass.resize(Classes.size(), UINT64_MAX);
}

void TimelineBuilder::makeSlots(std::span<const SlotCost> Costs) {
  std::vector<Weight> Waits(Slots.size());
  Line.Slots.assign(Slots.size(), {});
  for (const SlotCost &Next : Costs) {
    Line.Slots[Next.Slot].Cost += Next.Cost;
    if (isWait(Traces.Traces[Next.Account].Group.Index))
      Waits[Next.Slot] += Next.Cost;
  }
  for (auto [Number, Slot] : llvm::enumerate(Line.Slots)) {
    Slot.Times = Slots[Number];
    Slot.Length = lengthOf(intersect(unite({Slot.Times}), Recorded));
    // Two samples in a sliver of a slot are not two busy CPUs.
    const uint64_t Shortest =
        Counted.Measured != TimeMeasure::None
            ? 1
            : std::min(Slots.Width, narrowestSlot(Counted));
    const auto Length = double(std::max(Slot.Length, Shortest));
    const Weight Running = Slot.Cost - Waits[Number];
    Slot.Waiting = double(Waits[Number].Period) / Length;
    if (const auto Time = Counted.timeOf(Running.Samples, Running.Period))
      Slot.Busy = double(*Time) / Length;
    else
      Slot.Busy = 1e9 * double(Running.Period) / Length;
  }
}

std::vector<LabelCost>
TimelineBuilder::addUpLabels(std::span<const SlotCost> Costs) {
  PairInterner Groups;
  TraceSet InSlots;
  InSlots.Traces.reserve(Costs.size());
  for (const SlotCost &Next : Costs) {
    Trace Part = Traces.Traces[Next.Account];
    Part.Group = GroupId(
        Groups({Next.Slot,
                Keyed.PartOfContext[Samples.shownContext(Part.Group.Index)]}));
    Part.Cost = Next.Cost;
    InSlots.Traces.push_back(Part);
  }
  std::ranges::stable_sort(InSlots.Traces, {}, &Trace::Group);
  const Accounts Each = separateAccounts(Classes.size());
  std::vector<LabelCost> Sums;
  for (const AccountCost &Sum :
       addUp(InSlots, Each, Each, Samples.threads()).Rows) {
    const auto [Slot, Context] = Groups[Sum.Group.Index];
    const uint32_t Label = Labels({Context, Sum.Account});
    if (Label == Line.Labels.size()) {
      Line.Labels.push_back(
          joined(textOf(Keyed.ContextParts[Context]), Classes[Sum.Account]));
      RankOfLabel.push_back(RankOfClass[Sum.Account]);
    }
    Sums.push_back({Label, Slot, Sum.Self.Period, Sum.Total.Period});
  }
  // By text, since the order of adding shares must not depend on threads.
  std::vector<uint32_t> Order(Line.Labels.size()), Places(Order.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {},
                    [&](uint32_t I) -> auto & { return Line.Labels[I]; });
  for (const auto [Place, Label] : llvm::enumerate(Order))
    Places[Label] = Place;
  std::ranges::sort(Sums, {}, [&](const LabelCost &Sum) {
    return std::pair(Places[Sum.Label], Sum.Slot);
  });
  return Sums;
}

/// A stall that is shorter than a slot barely shows in its level.
void TimelineBuilder::findSilence() {
  constexpr uint64_t MeanGaps = 50;
  if (!Line.HasBusy)
    return;
  Interval Longest{0, 0};
  const auto NoteGap = [&](Interval Gap) {
    if (Gap.Start < Gap.End && Gap.length() > Longest.length())
      for (const Interval Part : intersect({Gap}, Recorded))
        Longest = Part.length() > Longest.length() ? Part : Longest;
  };
  uint64_t Until = 0, Count = 0;
  for (const ListedSample &Listed : Data.Listing) {
    if (TraceOfRow[Listed.Row] == NoIndex ||
        (Line.HasWaiting && isWait(Listed.Row)))
      continue;
    NoteGap({Until, Listed.Time});
    Until = std::max(Until, TimedSample(Data, Listed).end());
    ++Count;
  }
  NoteGap({Until});
  if (Count != 0 && Longest.length() > Slots.Width / 10 &&
      Longest.length() / MeanGaps >=
          (lengthOf(Recorded) - Longest.length()) / Count)
    Line.Silence = Longest;
}

void TimelineBuilder::build(const Intervals &Times) {
  Recorded = intersect(Times, recordedTimes(Data));
  Slots = {Recorded, Line.SlotWidth};
  const std::vector<SlotCost> Costs =
      addUpOverTime(Data, TraceOfRow, Slots, Times);
  makeSlots(Costs);
  const std::vector<LabelCost> Sums = addUpLabels(Costs);
  for (const LabelCost &Sum : Sums) {
    auto &Leaders = Line.Slots[Sum.Slot].Leaders;
    const auto Place = llvm::find_if(
        Leaders, [&](const auto &Known) { return Known.Period < Sum.Self; });
    if (Sum.Self != 0)
      Leaders.insert(Place, {Sum.Label, Sum.Self});
    Leaders.resize(std::min(Leaders.size(), MostLeaders));
  }
  markOddities(Line, Counted, Sums, RankOfLabel);
  std::erase_if(Line.Slots, [](const TimelineSlot &Slot) {
    return Slot.Length == 0 && Slot.Cost.Samples == 0;
  });
}

} // namespace

llvm::Error requireTimeline(const Profile &Headers,
                            std::span<const EventId> Events,
                            const std::string &Asker) {
  const auto IsPlaced = [&](EventId Which) {
    return !Headers.Events[Which].IsTracking &&
           Headers.Events[Which].hasTimeline();
  };
  if (llvm::any_of(Events, IsPlaced))
    return llvm::Error::success();
  if (llvm::any_of(Headers.Events, [](const Event &Counted) {
        return Counted.isOffCpuSums() || Counted.Measured != TimeMeasure::None;
      }))
    return makeError(inputNames(Headers) +
                     ": its waits are sums with no times, which " + Asker +
                     " needs; record with " + RecordWaits);
  return makeError(describeLack(Headers, Recorded::Time, Asker));
}

bool canPlaceInTime(const Profile &Headers, std::span<const EventId> Events) {
  return llvm::all_of(Headers.Inputs,
                      [](const RecordingInfo &Input) {
                        return Input.SavedIn.empty();
                      }) &&
         !llvm::errorToBool(requireTimeline(Headers, Events, ""));
}

llvm::Error askForTimeline(const TimelineSettings &Settings,
                           const Profile &Headers,
                           std::span<const EventId> Events, Query &Wanted) {
  for (const KeyPtr &Key : Settings.Keys)
    Key->ask(Wanted);
  Wanted.Listing = Wanted.ByState = true;
  Wanted.Stacks |=
      Settings.Callers && anyHolds(Headers, Events, Recorded::Stacks);
  return requireTimeline(Headers, Events, "a timeline");
}

uint64_t narrowestSlot(const Event &Counted) {
  constexpr uint64_t EnoughSamples = 10, Millisecond = 1'000'000;
  // A frequency of 999 should not double the width that 1000 gives.
  return std::max(Millisecond,
                  Counted.SampleInterval * EnoughSamples / 100 * 98);
}

std::vector<Episode> longestEpisodes(const Timeline &Line, size_t Most) {
  std::vector<Episode> Longest = Line.Episodes;
  std::ranges::stable_sort(Longest, std::greater(), [](const Episode &Odd) {
    return Odd.Times.length();
  });
  Longest.resize(std::min(Longest.size(), Most));
  return Longest;
}

llvm::Expected<Timeline> buildTimeline(const View &Samples, EventId Event,
                                       const TimelineSettings &Settings) {
  const Profile &Data = Samples.profile();
  const llperf::Event &Counted = Data.Events[Event];
  const Intervals All = recordedTimes(Data),
                  Times = intersect(All, Settings.Shown);
  const TimeSlots Slots = Settings.SlotWidth != 0
                              ? TimeSlots(Times, Settings.SlotWidth)
                              : TimeSlots::atMost(Settings.MostSlots, Times,
                                                  narrowestSlot(Counted));
  if (Slots.size() > SlotLimit)
    return makeError(inputNames(Data) + ": its timeline would have " +
                     llvm::Twine(Slots.size()) + " slots, and the limit is " +
                     llvm::Twine(SlotLimit) +
                     "; give a larger --time-quantum, or a shorter --time");
  Timeline Line{.Event = Event,
                .SlotWidth = Slots.Width,
                .IsOfTime = Counted.timeOf(0, 0).has_value(),
                .HasBusy = Counted.Measured != TimeMeasure::OffCpu,
                .HasWaiting = Counted.hasWaits()};
  TimelineBuilder Builder(Samples, Settings, Line);
  // Seen alone, the middle of a stall would look usual.
  std::vector<TimelineSlot> Around;
  if (Times != All && TimeSlots(All, Slots.Width).size() <= SlotLimit) {
    Builder.build({{}});
    Around = std::move(Line.Slots);
  }
  Builder.build(Settings.Shown);
  for (TimelineSlot &Slot : Line.Slots)
    if (const auto Whole =
            llvm::partition_point(Around,
                                  [&](const TimelineSlot &Other) {
                                    return Other.Times.Start < Slot.Times.Start;
                                  });
        Whole != Around.end())
      std::tie(Slot.Mark, Slot.Risen) = std::tie(Whole->Mark, Whole->Risen);
  findEpisodes(Line);
  Builder.findSilence();
  return Line;
}

} // namespace llperf
