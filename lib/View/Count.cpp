// A row is a context (the histogram, and the keys that describe the sample)
// with a piece of code (the keys that describe a site). A sample is charged to
// its own context with its own code and, for --children, with each caller's.
#include "View/Count.h"

#include "Support/Interner.h"
#include "Support/Numbers.h"
#include "Support/Parallel.h"
#include "Support/Timings.h"
#include "View/CallPaths.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace llperf {
namespace {

constexpr uint32_t None = UINT32_MAX;

/// Numbers the values of one key.
class KeyColumn {
public:
  KeyColumn(const SortKey &Key, const KeyContext &Context)
      : Key(Key), Context(Context) {
    if (!describesCode())
      return;
    const size_t Sites = Context.Samples.sites().size();
    OfSite.reserve(Sites);
    // Sites are in address order, so neighbours often share a value.
    for (size_t I = 0; I < Sites; ++I) {
      const KeyValue Value = Key.Describe(Context, I);
      const bool Repeats = I != 0 && Values[OfSite.back()] == Value;
      OfSite.push_back(Repeats ? OfSite.back() : Values(Value));
    }
  }

  bool describesCode() const { return Key.Select == nullptr; }

  uint32_t valueOf(SiteId Code) const { return OfSite[Code.Index]; }

  uint32_t valueOf(const SampleKey &Sample) {
    const uint64_t Selected = Key.Select(Context, Sample);
    const auto [Entry, IsNew] = OfSelected.try_emplace(Selected);
    if (IsNew)
      Entry->second = Values(Key.Describe(Context, Selected));
    return Entry->second;
  }

  /// What a row with that many samples shows for the value.
  uint32_t shownValue(uint32_t Value, uint64_t Samples) {
    if (!Key.IsSummed)
      return Value;
    KeyValue Sum = Values[Value];
    Sum.Number = static_cast<int64_t>(Samples * Sum.Number);
    return Values(Sum);
  }

  std::vector<KeyValue> take() && { return std::move(Values).take(); }

private:
  const SortKey &Key;
  const KeyContext &Context;
  Interner<KeyValue> Values;
  std::vector<uint32_t> OfSite;
  absl::flat_hash_map<uint64_t, uint32_t> OfSelected;
};

/// Where an event's costs go.
struct Slot {
  uint32_t Table = None, Member = 0;
};

/// Samples with the same context, own row and path.
struct Trace {
  const SampleKey *Example;
  uint32_t Context;
  /// None when the filters drop its own code, and keep perhaps a caller's.
  uint32_t OwnRow;
  uint32_t Path;
};

class RowCounter {
public:
  RowCounter(Report &Result, const Filter &Samples)
      : Result(Result), Plan(Result.Plan), Samples(Samples),
        Context{Samples, Plan.Options.FullSourcePaths,
                Plan.Options.FullObjectPaths},
        Slots(Samples.profile().Events.size()) {
    for (uint32_t Table = 0; Table < Result.Histograms.size(); ++Table) {
      Histogram &Counts = Result.Histograms[Table];
      Counts.Totals.resize(Counts.Events.size());
      for (uint32_t Member = 0; Member < Counts.Events.size(); ++Member)
        Slots[Counts.Events[Member].Index] = {Table, Member};
    }
    for (const KeyPtr &Key : Plan.Keys)
      Columns.emplace_back(*Key, Context);
    numberCode();
  }

  void countOwnCosts();
  void traceStacks();
  void countCallers();
  void growCallGraphs(Workers Threads);
  void finish();

private:
  void numberCode();
  void labelFrames();
  uint32_t contextOf(const SampleKey &Sample);
  uint32_t rowOf(uint32_t ContextId, SiteId Code, const SampleKey &Example);
  bool showsCallGraph(uint32_t RowId) const;
  std::vector<std::vector<Chain>> collectChains();

  /// Calls Visit(row, depth) once for each row but its own that a trace passes
  /// through, at the frame nearest to where the plan's chains begin.
  template <typename F> void forEachCaller(uint32_t TraceId, F Visit);

  const Slot &slotOf(const SampleKey &Sample) const {
    return Slots[Sample.Event.Index];
  }
  Weight &totalOf(const SampleKey &Sample) {
    const Slot &Place = slotOf(Sample);
    return Result.Histograms[Place.Table].Totals[Place.Member];
  }
  uint64_t totalOf(uint32_t RowId) const {
    return Result.Histograms[TableOfRow[RowId]].Totals.front().Period;
  }

  Report &Result;
  const ReportPlan &Plan;
  const Filter &Samples;
  KeyContext Context;
  std::vector<Slot> Slots;
  std::vector<KeyColumn> Columns;

  PairInterner Contexts, RowIds;
  std::vector<uint32_t> CodeOfSite, LabelOfSite;
  /// For each piece of code, the context and row that it last had.
  std::vector<std::pair<uint32_t, uint32_t>> RecentRow;
  std::vector<Row> Rows;
  std::vector<uint32_t> TableOfRow;

  /// The samples whose stacks matter, each with a trace that has no path yet.
  std::vector<const SampleCount *> Stacked;
  std::vector<Trace> Traces;
  std::vector<Weight> TraceCosts;
  std::optional<CallPaths> Paths;
  /// For each row, the last visit of forEachCaller that met it.
  std::vector<uint32_t> LastVisit;
  uint32_t Visits = 0;
};

void RowCounter::numberCode() {
  CodeOfSite.resize(Samples.sites().size());
  size_t Distinct = 1;
  for (const KeyColumn &Column : Columns) {
    if (!Column.describesCode())
      continue;
    PairInterner Longer;
    for (size_t I = 0; I < CodeOfSite.size(); ++I)
      CodeOfSite[I] = Longer({CodeOfSite[I], Column.valueOf(SiteId(I))});
    Distinct = Longer.size();
  }
  RecentRow.assign(Distinct, {None, None});
}

void RowCounter::labelFrames() {
  const GraphKey Key = Plan.Options.Graph.Key;
  Interner<FrameLabel> Labels;
  for (size_t I = 0; I < LabelOfSite.size(); ++I) {
    FrameLabel Label{.Function = describeFunction(Context, I)};
    const LocationId Where = Samples.sites()[SiteId(I)].Where;
    if (Where && Key != GraphKey::Function)
      Label.Line = describeLine(Context, I);
    if (Where && Key == GraphKey::Address)
      Label.Position = Samples.profile().Locations[Where].Position;
    const bool Repeats = I != 0 && Labels[LabelOfSite[I - 1]] == Label;
    LabelOfSite[I] = Repeats ? LabelOfSite[I - 1] : Labels(Label);
  }
  Result.Labels = std::move(Labels).take();
}

uint32_t RowCounter::contextOf(const SampleKey &Sample) {
  uint32_t ContextId = Contexts({None, slotOf(Sample).Table});
  for (KeyColumn &Column : Columns)
    if (!Column.describesCode())
      ContextId = Contexts({ContextId, Column.valueOf(Sample)});
  return ContextId;
}

uint32_t RowCounter::rowOf(uint32_t ContextId, SiteId Code,
                           const SampleKey &Example) {
  const uint32_t CodeId = CodeOfSite[Code.Index];
  auto &[RecentContext, RowId] = RecentRow[CodeId];
  if (RecentContext == ContextId)
    return RowId;
  RecentContext = ContextId;
  RowId = RowIds({ContextId, CodeId});
  if (RowId < Rows.size())
    return RowId;

  Row &Added = Rows.emplace_back();
  for (KeyColumn &Column : Columns)
    Added.Values.push_back(Column.describesCode() ? Column.valueOf(Code)
                                                  : Column.valueOf(Example));
  TableOfRow.push_back(slotOf(Example).Table);
  Added.Costs.resize(Result.Histograms[TableOfRow.back()].Events.size());
  LastVisit.push_back(0);
  return RowId;
}

void RowCounter::countOwnCosts() {
  const Profile &Data = Samples.profile();
  for (const SampleCount &Sample : Data.Samples) {
    const SampleKey &Key = Sample.Key;
    const SiteId Code = SiteTable::sampled(Key.Where);
    if (slotOf(Key).Table == None || Samples.hides(Code))
      continue;
    const bool Kept = Samples.keeps(Key);
    if (Kept || !Plan.Options.Relative)
      totalOf(Key) += Sample.Cost;
    if (!Kept && !(Plan.Children && Samples.keepsContext(Key)))
      continue;

    const uint32_t ContextId = contextOf(Key);
    const uint32_t OwnRow = Kept ? rowOf(ContextId, Code, Key) : None;
    if (Kept) {
      RowCost &Cost = Rows[OwnRow].Costs[slotOf(Key).Member];
      Cost.Self += Sample.Cost;
      Cost.Total += Sample.Cost;
      Cost.ByMode[static_cast<size_t>(Data.Locations[Key.Where].Mode)] +=
          Sample.Cost.Period;
    }
    if (Key.Stack && (Plan.Children || Plan.CallGraphs)) {
      Stacked.push_back(&Sample);
      Traces.push_back({&Key, ContextId, OwnRow, None});
    }
  }
}

void RowCounter::traceStacks() {
  LabelOfSite.resize(CodeOfSite.size());
  if (Plan.CallGraphs)
    labelFrames();
  Interner<std::tuple<uint32_t, uint32_t, bool>> Classes;
  std::vector<uint32_t> ClassOfSite(CodeOfSite.size());
  for (size_t I = 0; I < ClassOfSite.size(); ++I)
    ClassOfSite[I] = Classes({Plan.Children ? CodeOfSite[I] : 0, LabelOfSite[I],
                              Samples.keepsCode(SiteId(I))});
  Paths.emplace(Samples, ClassOfSite, Stacked);

  Interner<std::array<uint32_t, 4>> Distinct;
  for (size_t I = 0; I < Stacked.size(); ++I) {
    Trace Next = Traces[I];
    Next.Path = Paths->pathOf(I);
    const uint32_t TraceId = Distinct(
        {Next.Example->Event.Index, Next.Context, Next.OwnRow, Next.Path});
    if (TraceId == TraceCosts.size()) {
      Traces[TraceId] = Next;
      TraceCosts.emplace_back();
    }
    TraceCosts[TraceId] += Stacked[I]->Cost;
  }
  Traces.resize(TraceCosts.size());
}

template <typename F>
void RowCounter::forEachCaller(uint32_t TraceId, F Visit) {
  const Trace &Walked = Traces[TraceId];
  const std::span<const SiteId> Frames = Paths->frames(Walked.Path);
  const bool Outward = Plan.ChainOrder == GraphOrder::Callee;
  ++Visits;
  if (Walked.OwnRow != None)
    LastVisit[Walked.OwnRow] = Visits;
  for (size_t I = 0; I < Frames.size(); ++I) {
    const size_t Depth = Outward ? Frames.size() - 1 - I : I;
    if (!Samples.keepsCode(Frames[Depth]))
      continue;
    const uint32_t RowId =
        rowOf(Walked.Context, Frames[Depth], *Walked.Example);
    if (std::exchange(LastVisit[RowId], Visits) != Visits)
      Visit(RowId, Depth);
  }
}

void RowCounter::countCallers() {
  for (uint32_t TraceId = 0; TraceId < Traces.size(); ++TraceId) {
    const Trace &Walked = Traces[TraceId];
    const uint32_t Member = slotOf(*Walked.Example).Member;
    bool Shown = false;
    forEachCaller(TraceId, [&](uint32_t RowId, size_t) {
      Rows[RowId].Costs[Member].Total += TraceCosts[TraceId];
      Shown = true;
    });
    if (Shown && Walked.OwnRow == None && Plan.Options.Relative)
      totalOf(*Walked.Example) += TraceCosts[TraceId];
  }
}

bool RowCounter::showsCallGraph(uint32_t RowId) const {
  const double Share =
      percent(Rows[RowId].Costs.front().Total.Period, totalOf(RowId));
  return Share >= Plan.Options.PercentLimit.value_or(0) &&
         (Plan.Options.Graph.Type == GraphType::Fractal ||
          Share >= Plan.GraphThreshold);
}

/// As in perf, a row's own samples show their whole stacks, and those under it
/// the part from its frame on.
std::vector<std::vector<Chain>> RowCounter::collectChains() {
  std::vector<bool> Wanted(Rows.size());
  for (uint32_t RowId = 0; RowId < Rows.size(); ++RowId)
    Wanted[RowId] = showsCallGraph(RowId);

  const bool Outward = Plan.ChainOrder == GraphOrder::Callee;
  std::vector<std::vector<Chain>> Chains(Rows.size());
  for (uint32_t TraceId = 0; TraceId < Traces.size(); ++TraceId) {
    const Trace &Walked = Traces[TraceId];
    const std::span<const SiteId> Frames = Paths->frames(Walked.Path);
    if (slotOf(*Walked.Example).Member != 0 || Frames.empty())
      continue;
    const auto AddChain = [&](uint32_t RowId, size_t Depth) {
      const size_t Length = Outward ? Depth + 1 : Frames.size() - Depth;
      if (Wanted[RowId])
        Chains[RowId].push_back(
            {&Frames[Depth], static_cast<uint32_t>(Length), TraceId});
    };
    if (Walked.OwnRow != None)
      AddChain(Walked.OwnRow, Outward ? Frames.size() - 1 : 0);
    if (Plan.Children)
      forEachCaller(TraceId, AddChain);
  }
  return Chains;
}

void RowCounter::growCallGraphs(Workers Threads) {
  std::vector<std::vector<Chain>> Chains = collectChains();
  const CallTreeSource Source{
      Result.Labels,       LabelOfSite,
      TraceCosts,          Plan.ChainOrder,
      Plan.GraphThreshold, Plan.Options.Graph.Type == GraphType::Fractal};
  parallelFor(Threads, Rows.size(), [&](size_t RowId, unsigned) {
    if (!Chains[RowId].empty())
      Rows[RowId].Calls = std::make_unique<CallBranch>(
          growCallTree(std::move(Chains[RowId]), Source,
                       totalOf(static_cast<uint32_t>(RowId))));
  });
}

void RowCounter::finish() {
  // A hierarchy nests rows by their values, which must then stay equal.
  for (size_t Key = 0; Key < Columns.size() && !Plan.Options.Hierarchy; ++Key)
    for (Row &Line : Rows)
      Line.Values[Key] = Columns[Key].shownValue(
          Line.Values[Key], Line.Costs.front().Total.Samples);
  for (size_t RowId = 0; RowId < Rows.size(); ++RowId)
    Result.Histograms[TableOfRow[RowId]].Rows.push_back(std::move(Rows[RowId]));
  for (KeyColumn &Column : Columns)
    Result.Values.push_back(std::move(Column).take());
}

} // namespace

void countRows(Report &Result, const Filter &Samples, const Runtime &Run) {
  const ReportPlan &Plan = Result.Plan;
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "project");
  RowCounter Counter(Result, Samples);
  Counter.countOwnCosts();
  if (Plan.Children || Plan.CallGraphs)
    Counter.traceStacks();
  if (Plan.Children)
    Counter.countCallers();
  if (Plan.CallGraphs) {
    Pass.emplace(Run.Timers, "call graphs");
    Counter.growCallGraphs(Run.Threads);
  }
  Counter.finish();
}

} // namespace llperf
