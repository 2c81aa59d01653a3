// Fills in a report's rows and their call graphs from what a view gives.
#include "Support/Numbers.h"
#include "Support/Timings.h"
#include "View/Histogram.h"
#include "View/KeyedView.h"
#include "View/Totals.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

/// Samples with one context part, in one column of one histogram.
struct RowGroup {
  uint32_t Table = NoIndex, Member = 0, Part = 0;

  auto operator<=>(const RowGroup &) const = default;
  template <typename H> friend H AbslHashValue(H State, const RowGroup &G) {
    return H::combine(std::move(State), G.Table, G.Member, G.Part);
  }
};

/// Sites that a report cannot tell apart.
struct CodeClass {
  /// Its code part, and its label in call graphs.
  uint32_t Part, Label;
  CpuMode Mode;
  /// Whether it gets a row as a caller.
  bool Counts;

  auto operator<=>(const CodeClass &) const = default;
  template <typename H> friend H AbslHashValue(H State, const CodeClass &C) {
    return H::combine(std::move(State), C.Part, C.Label);
  }
};

class RowMaker {
public:
  RowMaker(Report &Result, const View &Samples)
      : Result(Result), Plan(Result.Plan), Samples(Samples),
        Context(keyContext(Samples, Plan.Options)),
        Keyed(Samples, Plan.Keys, Context) {}

  void traceSamples();
  void addRows();
  void growCallGraphs();
  void finish();

private:
  static KeyContext keyContext(const View &Samples,
                               const ReportOptions &Options) {
    KeyContext Context = Samples.keyContext();
    Context.FullSourcePaths = Options.FullSourcePaths;
    Context.FullObjectPaths = Options.FullObjectPaths;
    return Context;
  }
  std::vector<uint32_t> labelFrames();
  std::vector<bool> findHeavyLabels(uint64_t LeastTotal) const;
  void dropLightFrames(const std::vector<bool> &IsHeavy,
                       const std::vector<bool> &HasGraph);
  std::vector<std::vector<Chain>>
  collectChains(const std::vector<bool> &WantsGraph);

  uint64_t totalOf(uint32_t RowId) const {
    return Result.Histograms[std::get<0>(RowIds[RowId])].Totals.front().Period;
  }
  uint32_t rowOf(const RowGroup &Group, uint32_t Code) {
    return RowIds({Group.Table, Group.Part, Code});
  }

  Report &Result;
  const ReportPlan &Plan;
  const View &Samples;
  KeyContext Context;
  KeyedView Keyed;
  Interner<RowGroup> Groups;
  Interner<CodeClass> Classes;
  TraceSet Traced;
  /// By histogram, context part and code part.
  Interner<std::tuple<uint32_t, uint32_t, uint32_t>> RowIds;
  std::vector<Row> Rows;
};

std::vector<uint32_t> RowMaker::labelFrames() {
  const GraphKey Key = Plan.Options.Graph.Key;
  Interner<FrameLabel> Labels;
  std::vector<uint32_t> OfSite =
      Samples.sites().map(Key != GraphKey::Function, [&](SiteId Which) {
        FrameLabel Label{.Function = describeFunction(Context, Which.Index)};
        const LocationId Where = Samples.sites()[Which].Where;
        if (Where && Key != GraphKey::Function)
          Label.Line = describeLine(Context, Which.Index);
        if (Where && Key == GraphKey::Address)
          Label.Position = Context.Data.Locations[Where].Position;
        return Labels(Label);
      });
  Result.Labels = std::move(Labels).take();
  return OfSite;
}

void RowMaker::traceSamples() {
  std::vector<RowGroup> OfEvent(Context.Data.Events.size());
  for (uint32_t Table = 0; Table < Result.Histograms.size(); ++Table)
    for (const auto [Member, Event] :
         llvm::enumerate(Result.Histograms[Table].Events))
      OfEvent[Event.Index] = {Table, uint32_t(Member)};
  Grouping How{.GroupOfContext = Samples.mapContexts(
                   [](const ShownContext &Of) { return Of.Event.Index; }),
               .ForCallers = Plan.Children};
  for (const auto &[Number, Part] :
       llvm::zip(How.GroupOfContext, Keyed.PartOfContext)) {
    RowGroup Group = Number == NoIndex ? RowGroup() : OfEvent[Number];
    Group.Part = Part;
    Number = Group.Table == NoIndex ? NoIndex : Groups(Group);
  }

  const std::vector<uint32_t> Labels =
      Plan.CallGraphs ? labelFrames() : std::vector<uint32_t>();
  How.ClassOfSite = Samples.sites().map(
      Keyed.IsByAddress || Plan.Options.Graph.Key != GraphKey::Function,
      [&](SiteId Which) {
        const LocationId Where = Samples.sites()[Which].Where;
        return Classes({Keyed.PartOfSite[Which.Index],
                        Labels.empty() ? 0 : Labels[Which.Index],
                        Where ? Context.Data.Locations[Where].Mode : CpuMode(),
                        Plan.Children && Samples.keepsCode(Which)});
      });
  if (Plan.Children || Plan.CallGraphs)
    How.Paths = Grouping::Frames::All;
  Traced = Samples.trace(How);
}

void RowMaker::addRows() {
  // An account is a code part or, after all those, one in one mode.
  const uint32_t Parts = Keyed.CodeParts.size();
  const bool ByMode = llvm::any_of(Plan.Order, [](const Field &Column) {
    return Column.Amount && Column.Amount->IsOfMode;
  });
  Accounts OfOwnCode(Classes.size()), OfFrames(Classes.size());
  for (uint32_t I = 0; I < Classes.size(); ++I) {
    OfOwnCode[I] = {Classes[I].Part};
    if (Classes[I].Counts)
      OfFrames[I] = OfOwnCode[I];
    if (ByMode)
      OfOwnCode[I].push_back(Parts * (1 + uint32_t(Classes[I].Mode)) +
                             Classes[I].Part);
  }
  const Totals Sums = addUp(Traced, OfOwnCode, OfFrames, Samples.threads());

  Rows.reserve(Sums.Rows.size());
  for (const AccountCost &Sum : Sums.Rows) {
    const RowGroup &Group = Groups[Sum.Group.Index];
    const uint32_t RowId = rowOf(Group, Sum.Account % Parts);
    if (RowId == Rows.size()) {
      Row &Added = Rows.emplace_back();
      for (const auto [OfContext, OfCode] :
           llvm::zip(Keyed.ContextParts[Group.Part],
                     Keyed.CodeParts[Sum.Account % Parts]))
        Added.Values.push_back(OfContext == NoIndex ? OfCode : OfContext);
      Added.Costs.resize(Result.Histograms[Group.Table].Events.size());
    }
    RowCost &Cost = Rows[RowId].Costs[Group.Member];
    if (Sum.Account >= Parts)
      Cost.ByMode[Sum.Account / Parts - 1] = Sum.Self.Period;
    else
      std::tie(Cost.Self, Cost.Total) = std::tie(Sum.Self, Sum.Total);
  }

  for (Histogram &Counts : Result.Histograms)
    for (const EventId Event : Counts.Events)
      Counts.Totals.push_back(Plan.Options.Relative ? Weight()
                                                    : Samples.whole(Event));
  for (uint32_t I = 0; Plan.Options.Relative && I < Sums.Charged.size(); ++I)
    Result.Histograms[Groups[I].Table].Totals[Groups[I].Member] +=
        Sums.Charged[I];
}

/// The labels that can reach the threshold in some call graph.
std::vector<bool> RowMaker::findHeavyLabels(uint64_t LeastTotal) const {
  std::vector<bool> IsHeavy(Result.Labels.size(), true);
  if (Plan.Options.Graph.Type == GraphType::Fractal)
    return IsHeavy;
  Accounts OfFrames(Classes.size());
  for (uint32_t I = 0; I < Classes.size(); ++I)
    OfFrames[I] = {Classes[I].Label};
  std::vector<uint64_t> Periods(IsHeavy.size());
  for (const AccountCost &Sum :
       addUp(Traced, Accounts(Classes.size()), OfFrames, Samples.threads())
           .Rows)
    Periods[Sum.Account] =
        llvm::SaturatingAdd(Periods[Sum.Account], Sum.Total.Period);
  for (size_t Label = 0; Label < Periods.size(); ++Label)
    IsHeavy[Label] = percent(Periods[Label], LeastTotal) >= Plan.GraphThreshold;
  return IsHeavy;
}

/// Most frames are too light ever to be drawn, and are in no row that has a
/// graph. Once those look alike, few distinct traces are left.
void RowMaker::dropLightFrames(const std::vector<bool> &IsHeavy,
                               const std::vector<bool> &HasGraph) {
  Interner<CodeClass> Coarse;
  std::vector<ClassId> NewClasses;
  for (uint32_t I = 0; I < Classes.size(); ++I) {
    const CodeClass &Old = Classes[I];
    NewClasses.emplace_back(Coarse({HasGraph[Old.Part] ? Old.Part : NoIndex,
                                    IsHeavy[Old.Label] ? Old.Label : NoIndex,
                                    {},
                                    Old.Counts && HasGraph[Old.Part]}));
  }
  Classes = std::move(Coarse);
  const auto Recount = [&](size_t First, size_t End, TraceCounter &Counter) {
    std::vector<ClassId> Path;
    for (const Trace &Old :
         std::span(Traced.Traces).subspan(First, End - First)) {
      Path.clear();
      for (const ClassId Frame : Old.Path)
        if (const ClassId New = NewClasses[Frame.Index];
            Path.empty() || Path.back() != New ||
            Classes[New.Index].Label != NoIndex)
          Path.push_back(New);
      if (Groups[Old.Group.Index].Member == 0 && !Path.empty())
        Counter.count({Old.Group,
                       Old.Own ? NewClasses[Old.Own.Index] : Old.Own,
                       {},
                       Old.Cost},
                      Path);
    }
  };
  Traced = collectTraces(Samples.threads(), Traced.Traces.size(), Recount);
}

/// As in perf, a row's own samples show their whole stacks, and those under it
/// the part from its frame on: the frame nearest to where chains begin.
std::vector<std::vector<Chain>>
RowMaker::collectChains(const std::vector<bool> &WantsGraph) {
  const bool Outward = Plan.ChainOrder == GraphOrder::Callee;
  std::vector<std::vector<Chain>> Chains(Rows.size());
  struct LastUse {
    GroupId Group;
    uint32_t Row = 0, TraceId = NoIndex;
  };
  std::vector<LastUse> Recent(Keyed.CodeParts.size());
  for (uint32_t TraceId = 0; TraceId < Traced.Traces.size(); ++TraceId) {
    const Trace &Next = Traced.Traces[TraceId];
    const uint32_t Depth = Next.Path.size();
    const auto AddChain = [&](uint32_t Part, uint32_t Skipped) {
      if (Part == NoIndex ||
          std::exchange(Recent[Part].TraceId, TraceId) == TraceId)
        return;
      LastUse &Last = Recent[Part];
      if (std::exchange(Last.Group, Next.Group) != Next.Group)
        Last.Row = rowOf(Groups[Next.Group.Index], Part);
      if (WantsGraph[Last.Row])
        Chains[Last.Row].push_back(
            {Next.Path.begin() + (Outward ? Depth - 1 - Skipped : Skipped),
             Depth - Skipped, TraceId});
    };
    if (Next.Own)
      AddChain(Classes[Next.Own.Index].Part, 0);
    for (uint32_t I = 0; Plan.Children && I < Depth; ++I)
      if (const CodeClass &Code =
              Classes[Next.Path[Outward ? Depth - 1 - I : I].Index];
          Code.Counts)
        AddChain(Code.Part, I);
  }
  return Chains;
}

void RowMaker::growCallGraphs() {
  const bool IsFractal = Plan.Options.Graph.Type == GraphType::Fractal;
  std::vector<bool> WantsGraph(Rows.size()), HasGraph(Keyed.CodeParts.size());
  uint64_t LeastTotal = UINT64_MAX;
  for (uint32_t RowId = 0; RowId < Rows.size(); ++RowId) {
    const double Share =
        percent(Rows[RowId].Costs.front().Total.Period, totalOf(RowId));
    WantsGraph[RowId] = Share >= Plan.Options.PercentLimit.value_or(0) &&
                        (IsFractal || Share >= Plan.GraphThreshold);
    if (WantsGraph[RowId]) {
      HasGraph[std::get<2>(RowIds[RowId])] = true;
      LeastTotal = std::min(LeastTotal, std::max<uint64_t>(totalOf(RowId), 1));
    }
  }
  dropLightFrames(findHeavyLabels(LeastTotal), HasGraph);

  std::vector<std::vector<Chain>> Chains = collectChains(WantsGraph);
  std::vector<uint32_t> LabelOfClass;
  for (uint32_t I = 0; I < Classes.size(); ++I)
    LabelOfClass.push_back(Classes[I].Label);
  const CallTreeSource Source{Result.Labels,       LabelOfClass,
                              Traced.Traces,       Plan.ChainOrder,
                              Plan.GraphThreshold, IsFractal};
  parallelFor(Samples.threads(), Rows.size(), [&](size_t RowId, unsigned) {
    if (!Chains[RowId].empty())
      Rows[RowId].Calls = std::make_unique<CallBranch>(
          growCallTree(std::move(Chains[RowId]), Source, totalOf(RowId)));
  });
}

void RowMaker::finish() {
  // A hierarchy nests rows by their values, which must then stay equal.
  for (size_t Key = 0; Key < Plan.Keys.size(); ++Key) {
    Interner<KeyValue> &Values = Keyed.Values[Key];
    if (Plan.Keys[Key]->IsSummed && !Plan.Options.Hierarchy)
      for (Row &Line : Rows) {
        KeyValue Sum = Values[Line.Values[Key]];
        Sum.Number = int64_t(Line.Costs.front().Total.Samples * Sum.Number);
        Line.Values[Key] = Values(Sum);
      }
    Result.Values.push_back(std::move(Values).take());
  }
  for (uint32_t RowId = 0; RowId < Rows.size(); ++RowId)
    Result.Histograms[std::get<0>(RowIds[RowId])].Rows.push_back(
        std::move(Rows[RowId]));
}

} // namespace

void makeRows(Report &Result, const View &Samples, Timings &Timers) {
  std::optional<Timings::Scope> Pass(std::in_place, Timers, "project");
  RowMaker Maker(Result, Samples);
  Maker.traceSamples();
  Maker.addRows();
  if (Result.Plan.CallGraphs) {
    Pass.emplace(Timers, "call graphs");
    Maker.growCallGraphs();
  }
  Maker.finish();
}

} // namespace llperf
