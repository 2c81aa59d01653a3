#include "Diff/Runs.h"

#include "Diff/StableNames.h"
#include "Profile/StackCounter.h"
#include "Support/Diagnostics.h"
#include "Support/Numbers.h"
#include "View/RecordedKeys.h"

#include "llvm/ADT/STLExtras.h"

#include <cinttypes>

namespace llperf {
namespace {

/// Object is what holds the code, where the value itself does not say.
RunValue toRunValue(const KeyValue &Value, const SortKey &Key,
                    std::string_view Object) {
  if (!Value.Object.empty())
    Object = Value.Object;
  RunValue Kept{.Name = std::string(Value.Name),
                .Object = std::string(stableObject(Object)),
                .Kernel = Value.Level == 'k'};
  if (Key.isField()) {
    Kept.Name = formatValue(Value, {}, Decoration::Bare);
  } else if (Value.namesFunction()) {
    const bool IsMadeUp = Value.Name.starts_with(std::string(Object) + "+0x");
    Kept.Kind = IsMadeUp ? ValueKind::StrippedFunction : ValueKind::Function;
    if (Value.Form == ValueForm::FunctionOffset)
      Kept.Suffix = printed("+0x%" PRIx64, Value.Position);
  } else if (Value.Form == ValueForm::Address ||
             Value.Form == ValueForm::AddressForLine) {
    Kept.Kind = ValueKind::Unnamed;
  } else if (Value.Form == ValueForm::Task || Key.Name == "comm") {
    // The numbers of threads and processes differ in every run.
    Kept.Kind = ValueKind::Command;
  } else if (Key.Name.starts_with("dso")) {
    Kept.Kind = ValueKind::Object;
    Kept.Name = stableObject(Value.Name);
  } else {
    Kept.Kind =
        Key.Name.starts_with("src") ? ValueKind::Source : ValueKind::Text;
    Kept.Name = formatValue(Value, {}, Decoration::Bare);
  }
  return Kept;
}

/// Only one event is compared, so it must be one that has the fields.
void askForComparable(ReportPlan &Plan, const Profile &Headers,
                      std::span<const EventId> Events) {
  Query &Wanted = Plan.Wanted;
  if (!Wanted.WeighBy.empty()) {
    Wanted.Payloads.Fields.push_back(Wanted.WeighBy);
    Wanted.Accesses.Latency |= Wanted.WeighBy == LatencyName;
  }
  if (Wanted.Payloads.any() && Plan.Options.Filters.Event.empty())
    countOnlyHolders(Plan.Keys, Headers, Events, Wanted);
}

std::map<std::string, ObjectUse> surveyObjects(const View &Samples,
                                               EventId Event, bool CountLines) {
  const Profile &Data = Samples.profile();
  std::vector<ObjectUse> Counts(Data.Objects.size());
  for (const uint32_t Row : Samples.rowsOf(Event)) {
    const SampleCount &Sample = Data.Samples[Row];
    const Location &Where = Data.Locations[Sample.Where];
    ObjectUse &Use = Counts[Where.Object.Index];
    const uint64_t Count = Samples.cost(Row).Samples;
    Use.Samples += Count;
    if (isNamed(Where))
      Use.Named += Count;
    if (CountLines && Where.FrameCount != 0)
      Use.WithLine += Count;
  }
  // An object may hold callers and no samples.
  std::vector<bool> IsUsed(Data.Objects.size());
  for (const Location &Where : Data.Locations)
    IsUsed[Where.Object.Index] = true;

  std::map<std::string, ObjectUse> Uses;
  for (size_t I = 0; I < Counts.size(); ++I) {
    if (!IsUsed[I] || Data.Objects[I].isMarker())
      continue;
    const MappedObject &Object = Data.Objects[I];
    const auto [Entry, IsNew] =
        Uses.try_emplace(std::string(stableObject(Object.Name)));
    ObjectUse &Use = Entry->second;
    const std::string Id = Object.recordedId().hex();
    Use.BuildId = IsNew || Use.BuildId == Id ? Id : "";
    Use.Named += Counts[I].Named;
    Use.Samples += Counts[I].Samples;
    Use.WithLine += Counts[I].WithLine;
    Use.IsProgram =
        Object.Kind == ObjectKind::File && libraryStem(Object.Name).empty();
  }
  return Uses;
}

} // namespace

FilterSettings withMatchingSymbols(FilterSettings Settings,
                                   const Profile &Data) {
  if (Settings.Symbols.empty())
    return Settings;
  std::set<std::string> Wanted;
  for (const std::string &Name : Settings.Symbols)
    for (const bool IsJit : {false, true})
      Wanted.insert(stableFunction(Name, IsJit).Exact);
  for (const Symbol &Function : Data.Symbols) {
    const bool IsJit =
        stableObject(Data.Objects[Function.Object].Name) == JitObject;
    if (Wanted.contains(stableFunction(Function.Name, IsJit).Exact))
      Settings.Symbols.push_back(Function.Name);
  }
  return Settings;
}

/// Numbers a run's contexts and code as all the runs do.
Grouping RunCollector::group(const View &Samples, EventId Event,
                             RunCosts &Run) {
  const Profile &Data = Samples.profile();
  std::vector<KeyPtr> Keys = Result.Keys;
  if (ForFlameGraph)
    Keys.push_back(findField("sym").Key);
  KeyContext Context = Samples.keyContext();
  Context.FullSourcePaths = Options.FullSourcePaths;
  const KeyedView Keyed(Samples, Keys, Context);
  const auto Share = [&](ValueList Part, std::string_view Object) {
    for (size_t K = 0; K < Keys.size(); ++K) {
      if (Part[K] == NoIndex)
        continue;
      Part[K] = Values(toRunValue(Keyed.Values[K][Part[K]], *Keys[K], Object));
      Result.ValueSides.resize(Values.size());
      Result.ValueSides[Part[K]].add(Run.Of);
    }
    return Part;
  };

  Grouping How{.GroupOfContext = Samples.groupByEvent({&Event, 1}),
               .ForCallers = Result.Children};
  // With --weight, contexts stay apart: the samples of one all weigh the same.
  PairInterner Groups;
  for (uint32_t I = 0; I < How.GroupOfContext.size(); ++I) {
    uint32_t &Group = How.GroupOfContext[I];
    if (Group == NoIndex)
      continue;
    const uint32_t Part = Keyed.PartOfContext[I];
    Group = Groups({Part, Result.WeighedBy.empty() ? 0 : I});
    if (Group < Run.ContextOfGroup.size())
      continue;
    ValueList Shared = Share(Keyed.ContextParts[Part], "");
    Shared.resize(Result.Keys.size());
    Run.ContextOfGroup.push_back(Contexts(Shared));
  }

  absl::flat_hash_map<std::tuple<uint32_t, ObjectId, bool, bool>, uint32_t>
      Known;
  How.ClassOfSite = Samples.sites().map(Keyed.IsByAddress, [&](SiteId Which) {
    const LocationId Where = Samples.sites()[Which].Where;
    const ObjectId Object = Where ? Data.Locations[Where].Object : ObjectId();
    const uint32_t Part = Keyed.PartOfSite[Which.Index];
    const bool Inlined = ForFlameGraph && Samples.sites()[Which].Inlined;
    const auto [Entry, IsNew] =
        Known.try_emplace({Part, Object, Samples.keepsCode(Which), Inlined});
    if (!IsNew)
      return Entry->second;
    Code Here{.Values = Share(Keyed.CodeParts[Part],
                              Object ? Data.Objects[Object].Name
                                     : std::string_view()),
              .Kept = Samples.keepsCode(Which),
              .Inlined = Inlined};
    if (ForFlameGraph)
      Here.Function = Here.Values.back();
    Here.Values.resize(Result.Keys.size());
    return Entry->second = Codes(Here);
  });
  if (Result.Children || ForFlameGraph)
    How.Paths = Grouping::Frames::All;
  return How;
}

RunCollector::RunCollector(const ReportOptions &Options, bool ForFlameGraph)
    : Options(Options), ForFlameGraph(ForFlameGraph),
      ChildrenAreChosen(Options.Children.has_value()) {
  // A report follows what its recording holds, but all runs must be alike.
  Result.Children = Options.Children.value_or(false);
  this->Options.Children = Result.Children;
  this->Options.Branches = !firstAskingFor(Recorded::Branches, Options).empty();
  this->Options.Graph.Type = GraphType::None;
}

llvm::Expected<ReportPlan> RunCollector::plan(const Profile &Headers,
                                              Diagnostics &Diags) {
  auto Events = selectEvents(Headers, Options.Filters.Event);
  if (!Events)
    return Events.takeError();
  // All waits are the own cost of a few states, so only totals tell them apart.
  const auto HasWaits = [&](EventId Which) {
    const Event &Counted = Headers.Events[Which];
    return Counted.HasCallChains && Counted.hasWaits();
  };
  if (!std::exchange(ChildrenAreChosen, true) &&
      llvm::all_of(*Events, HasWaits))
    Options.Children = Result.Children = true;
  if (Result.Children)
    if (auto Lack = require(Headers, *Events, Recorded::Stacks, "--children"))
      return Lack;
  auto Plan = planReport(Options, Headers, Diags);
  if (Plan)
    askForComparable(*Plan, Headers, *Events);
  if (!Plan || !ForFlameGraph)
    return Plan;
  askForStacks(Options.Filters, Plan->Wanted);
  if (!anyHolds(Headers, *Events, Recorded::Stacks))
    Diags.warn(describeLack(Headers, Recorded::Stacks, "a flame graph"));
  return Plan;
}

llvm::Expected<EventId> RunCollector::chooseEvent(const Profile &Data,
                                                  Diagnostics &Diags) const {
  std::vector<bool> HasCost(Data.Events.size());
  for (const SampleCount &Sample : Data.Samples)
    if (Sample.Cost.Samples != 0 && Sample.Cost.Period != 0)
      HasCost[Data.context(Sample).Event.Index] = true;
  std::vector<EventId> Events =
      llvm::cantFail(selectEvents(Data, Options.Filters.Event));
  std::erase_if(Events, [&](EventId Which) { return !HasCost[Which.Index]; });
  // Counted as costing nothing, a failed run would pass any gate.
  if (Events.empty())
    return makeError(inputNames(Data) +
                     ": there are no samples to compare; record for longer, or "
                     "more often with `perf record -F`");

  const std::string &First = Data.Events[Events.front()].Name;
  if (Result.Runs.empty()) {
    if (Events.size() > 1)
      Diags.warn(inputNames(Data) + ": of its events, only " + First +
                 " is compared; choose another with --event");
    return Events.front();
  }
  for (const EventId Which : Events)
    if (Data.Events[Which].Name == Result.Event)
      return Which;
  for (const EventId Which : Events)
    if (stableEvent(Data.Events[Which].Name) == stableEvent(Result.Event))
      return Which;
  if (Result.Measured != TimeMeasure::None ||
      Data.Events[Events.front()].Measured != TimeMeasure::None)
    return makeError(
        inputNames(Data) + ": it holds " + First + ", but " +
        Result.Runs.front().Path + " holds " + Result.Event +
        "; give the same --measure for every run, also when saving it");
  return makeError(inputNames(Data) + ": its event is " + First + ", but " +
                   Result.Runs.front().Path + " has " + Result.Event +
                   "; different events cannot be compared, so record every run "
                   "with the same `perf record -e`");
}

void RunCollector::add(Side Of, const ReportPlan &Plan, const View &Samples,
                       EventId Event, std::optional<Intervals> Times) {
  const Profile &Data = Samples.profile();
  if (Result.Runs.empty()) {
    Result.Event = Data.Events[Event].Name;
    Result.WeighedBy = Data.Events[Event].WeighedBy;
    Result.Measured = Data.Events[Event].Measured;
    Result.Keys = Plan.Keys;
  }
  Result.SampleInterval =
      std::max(Result.SampleInterval, Data.Events[Event].SampleInterval);
  const bool NeedsDebugInfo = (Result.Children && Options.Filters.Inlines) ||
                              llvm::any_of(Plan.Keys, [](const KeyPtr &Key) {
                                return Key->Depth >= Detail::Lines;
                              });
  RunCosts Run{.Of = Of,
               .Path = inputNames(Data),
               .Times = std::move(Times),
               .Caveats = findCaveats(Samples, Event, ""),
               .Recorded = Samples.recorded(Event),
               .Whole = Samples.whole(Event),
               .Kept = Samples.kept(Event),
               .Objects = surveyObjects(Samples, Event, NeedsDebugInfo)};
  // A part may have no samples, and a sample weighs alike in both parts.
  if (Run.Times && Of == Side::Candidate)
    Run.Recorded = Result.Runs.front().Recorded += Run.Recorded;
  // Every run's traces are kept, so equal ones are worth joining.
  StackCounter<Trace, ClassId> Joined;
  const TraceSet Traced = Samples.trace(group(Samples, Event, Run));
  for (const Trace &Next : Traced.Traces)
    Joined.count(Next, Next.Path.frames());
  Run.Traced = {Joined.takeRows(), Joined.Store};
  Run.Traced.Traces.shrink_to_fit();
  Result.Runs.push_back(std::move(Run));
}

RunSet RunCollector::take() && {
  Result.Values = std::move(Values).take();
  Result.Contexts = std::move(Contexts).take();
  Result.Codes = std::move(Codes).take();
  return std::move(Result);
}

} // namespace llperf
