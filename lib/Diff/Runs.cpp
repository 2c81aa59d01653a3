#include "Diff/Runs.h"

#include "Diff/StableNames.h"
#include "Support/Diagnostics.h"
#include "Support/Interner.h"
#include "Support/Numbers.h"
#include "View/CallPaths.h"
#include "View/RecordedKeys.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <optional>
#include <set>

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

/// With --weight a few heavy samples can be nearly all of a row, which is then
/// as uncertain as those few. The samples of one count weigh the same.
RunWeight weightOf(const SampleCount &Sample, const Profile &Data) {
  const auto [Samples, Period] = Sample.Cost;
  if (Samples == 0 || Data.Events[Sample.Key.Event].WeighedBy.empty())
    return {Samples, Period};
  return {Samples, Period, double(Period) * double(Period) / double(Samples)};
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

std::map<std::string, ObjectUse> surveyObjects(const Profile &Data,
                                               EventId Event, bool CountLines) {
  std::vector<ObjectUse> Counts(Data.Objects.size());
  for (const SampleCount &Sample : Data.Samples) {
    if (Sample.Key.Event != Event)
      continue;
    const Location &Where = Data.Locations[Sample.Key.Where];
    ObjectUse &Use = Counts[Where.Object.Index];
    Use.Samples += Sample.Cost.Samples;
    if (isNamed(Where))
      Use.Named += Sample.Cost.Samples;
    if (CountLines && Where.FrameCount != 0)
      Use.WithLine += Sample.Cost.Samples;
  }
  // An object may hold callers and no samples.
  std::vector<bool> IsUsed(Data.Objects.size());
  for (const Location &Where : Data.Locations)
    IsUsed[Where.Object.Index] = true;

  std::map<std::string, ObjectUse> Uses;
  for (size_t I = 0; I < Counts.size(); ++I) {
    if (!IsUsed[I])
      continue;
    const MappedObject &Object = Data.Objects[I];
    const auto [Entry, IsNew] =
        Uses.try_emplace(std::string(stableObject(Object.Name)));
    ObjectUse &Use = Entry->second;
    const std::string Id = Object.Id.hex();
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

struct RunCollector::Tables {
  Interner<RunValue> Values;
  Interner<ValueList> Contexts;
  Interner<Code> Codes;
  PairInterner Frames;
};

/// Takes one run's samples into the shared tables.
class RunCollector::Reader {
public:
  Reader(RunCollector &Owner, Side Of, const Filter &Samples)
      : Owner(Owner), Shared(*Owner.Shared), Keys(Owner.Result.Keys), Of(Of),
        Samples(Samples), Context{Samples, Owner.Options.FullSourcePaths} {}

  void read(EventId Event, RunCosts &Run);

private:
  uint32_t valueOf(const KeyValue &Value, const SortKey &Key,
                   std::string_view Object = {});
  void numberCode();
  uint32_t contextOf(const SampleKey &Sample);
  uint32_t stackOf(const CallPaths &Paths, uint32_t Path);

  RunCollector &Owner;
  Tables &Shared;
  const std::vector<KeyPtr> &Keys;
  Side Of;
  const Filter &Samples;
  KeyContext Context;

  std::vector<uint32_t> CodeOfSite;
  // So that text is copied once for each distinct value, not for each sample.
  absl::flat_hash_map<std::tuple<KeyValue, const SortKey *, std::string_view>,
                      uint32_t>
      KnownValues;
  absl::flat_hash_map<uint32_t, uint32_t> KnownPaths;
  ValueList Scratch;
};

uint32_t RunCollector::Reader::valueOf(const KeyValue &Value,
                                       const SortKey &Key,
                                       std::string_view Object) {
  const auto [Entry, IsNew] = KnownValues.try_emplace({Value, &Key, Object});
  if (IsNew) {
    Entry->second = Shared.Values(toRunValue(Value, Key, Object));
    Owner.Result.ValueSides.resize(Shared.Values.size());
    Owner.Result.ValueSides[Entry->second].add(Of);
  }
  return Entry->second;
}

void RunCollector::Reader::numberCode() {
  const Profile &Data = Samples.profile();
  const KeyPtr Function = findField("sym").Key;
  Code Here{.Values = ValueList(Keys.size(), NoIndex)};
  CodeOfSite.resize(Samples.sites().size());
  for (size_t I = 0; I < CodeOfSite.size(); ++I) {
    std::string_view Object;
    if (const LocationId Where = Samples.sites()[SiteId(I)].Where)
      Object = Data.Objects[Data.Locations[Where].Object].Name;
    for (size_t K = 0; K < Keys.size(); ++K)
      if (!Keys[K]->Select)
        Here.Values[K] =
            valueOf(Keys[K]->Describe(Context, I), *Keys[K], Object);
    if (Owner.ForFlameGraph)
      Here.Function =
          valueOf(Function->Describe(Context, I), *Function, Object);
    Here.Kept = Samples.keepsCode(SiteId(I));
    CodeOfSite[I] = Shared.Codes(Here);
  }
}

uint32_t RunCollector::Reader::contextOf(const SampleKey &Sample) {
  Scratch.clear();
  for (const KeyPtr &Key : Keys)
    Scratch.push_back(
        Key->Select
            ? valueOf(Key->Describe(Context, Key->Select(Context, Sample)),
                      *Key)
            : NoIndex);
  return Shared.Contexts(Scratch);
}

uint32_t RunCollector::Reader::stackOf(const CallPaths &Paths, uint32_t Path) {
  const auto [Entry, IsNew] = KnownPaths.try_emplace(Path, NoIndex);
  if (IsNew)
    for (const SiteId Frame : Paths.frames(Path))
      Entry->second = Shared.Frames({Entry->second, CodeOfSite[Frame.Index]});
  return Entry->second;
}

void RunCollector::Reader::read(EventId Event, RunCosts &Run) {
  const bool Children = Owner.Result.Children;
  std::vector<const SampleCount *> Wanted;
  for (const SampleCount &Sample : Samples.profile().Samples) {
    const SampleKey &Key = Sample.Key;
    if (Key.Event != Event)
      continue;
    Run.Recorded += weightOf(Sample, Samples.profile());
    if (!Samples.hides(SiteTable::sampled(Key.Where)) &&
        (Children ? Samples.keepsContext(Key) : Samples.keeps(Key)))
      Wanted.push_back(&Sample);
  }

  numberCode();
  std::optional<CallPaths> Paths;
  if (Children || Owner.ForFlameGraph)
    Paths.emplace(Samples, CodeOfSite, Wanted);
  Interner<std::array<uint32_t, 3>> Distinct;
  for (size_t I = 0; I < Wanted.size(); ++I) {
    const SampleKey &Key = Wanted[I]->Key;
    const RunTrace Next{
        .Context = contextOf(Key),
        .Own = Samples.keeps(Key)
                   ? CodeOfSite[SiteTable::sampled(Key.Where).Index]
                   : NoIndex,
        .Stack = Paths ? stackOf(*Paths, Paths->pathOf(I)) : NoIndex};
    const uint32_t Index = Distinct({Next.Context, Next.Own, Next.Stack});
    if (Index == Run.Traces.size())
      Run.Traces.push_back(Next);
    Run.Traces[Index].Cost += weightOf(*Wanted[I], Samples.profile());
  }
  Run.Traces.shrink_to_fit();
}

RunCollector::RunCollector(const ReportOptions &Options, bool ForFlameGraph)
    : Options(Options), ForFlameGraph(ForFlameGraph),
      Shared(std::make_unique<Tables>()) {
  // A report follows what its recording holds, but all runs must be alike.
  Result.Children = Options.Children.value_or(false);
  this->Options.Children = Result.Children;
  this->Options.Branches = !firstAskingFor(Recorded::Branches, Options).empty();
  this->Options.Graph.Type = GraphType::None;
}

RunCollector::~RunCollector() = default;

llvm::Expected<ReportPlan> RunCollector::plan(const Profile &Headers,
                                              Diagnostics &Diags) const {
  auto Events = selectEvents(Headers, Options.Filters.Event);
  if (!Events)
    return Events.takeError();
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
      HasCost[Sample.Key.Event.Index] = true;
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
  return makeError(inputNames(Data) + ": its event is " + First + ", but " +
                   Result.Runs.front().Path + " has " + Result.Event +
                   "; different events cannot be compared, so record every run "
                   "with the same `perf record -e`");
}

void RunCollector::add(Side Of, const ReportPlan &Plan, const Filter &Samples,
                       EventId Event) {
  const Profile &Data = Samples.profile();
  if (Result.Runs.empty()) {
    Result.Event = Data.Events[Event].Name;
    Result.WeighedBy = Data.Events[Event].WeighedBy;
    Result.Keys = Plan.Keys;
  }
  const bool NeedsDebugInfo = (Result.Children && Options.Filters.Inlines) ||
                              llvm::any_of(Plan.Keys, [](const KeyPtr &Key) {
                                return Key->Depth >= Detail::Lines;
                              });
  RunCosts Run{.Of = Of,
               .Path = inputNames(Data),
               .Objects = surveyObjects(Data, Event, NeedsDebugInfo)};
  Reader(*this, Of, Samples).read(Event, Run);
  Result.Runs.push_back(std::move(Run));
}

RunSet RunCollector::take() && {
  Result.Values = std::move(Shared->Values).take();
  Result.Contexts = std::move(Shared->Contexts).take();
  Result.Codes = std::move(Shared->Codes).take();
  Result.Frames = std::move(Shared->Frames).take();
  Shared.reset();
  return std::move(Result);
}

} // namespace llperf
