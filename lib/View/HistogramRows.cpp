// Fills in a report's rows and their call graphs from what a view gives.
#include "Support/Numbers.h"
#include "Support/Timings.h"
#include "View/Chains.h"
#include "View/Histogram.h"
#include "View/KeyedView.h"
#include "View/Totals.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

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
        Context(Samples.keyContext(Plan.Options.FullSourcePaths,
                                   Plan.Options.FullObjectPaths)),
        Keyed(Samples, Plan.Keys, Context) {}

  void traceSamples();
  void addRows();
  void growCallGraphs();
  void keepStacks();
  void finish();

private:
  std::vector<uint32_t> labelFrames();
  std::vector<bool> findHeavyLabels(uint64_t LeastTotal) const;

  uint64_t totalOf(uint32_t RowId) const {
    return Result.Histograms[std::get<0>(RowIds[RowId])].Totals.front().Period;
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
    const uint32_t RowId =
        RowIds({Group.Table, Group.Part, Sum.Account % Parts});
    if (RowId == Rows.size()) {
      Row &Added = Rows.emplace_back();
      for (const auto [OfContext, OfCode] :
           llvm::zip(Keyed.ContextParts[Group.Part],
                     Keyed.CodeParts[Sum.Account % Parts]))
        Added.Values.push_back(OfContext == NoIndex ? OfCode : OfContext);
      Added.ContextPart = Group.Part;
      Added.CodePart = Sum.Account % Parts;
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

/// The labels that may reach the threshold in some call graph. One weighs no
/// more than all the rows that its frames count for.
std::vector<bool> RowMaker::findHeavyLabels(uint64_t LeastTotal) const {
  std::vector<uint64_t> OfPart(Keyed.CodeParts.size()),
      Most(Result.Labels.size());
  for (uint32_t RowId = 0; RowId < Rows.size(); ++RowId) {
    uint64_t &Sum = OfPart[std::get<2>(RowIds[RowId])];
    Sum = llvm::SaturatingAdd(Sum, Rows[RowId].Costs.front().Total.Period);
  }
  for (uint32_t I = 0; I < Classes.size(); ++I)
    Most[Classes[I].Label] = llvm::SaturatingAdd(
        Most[Classes[I].Label],
        Classes[I].Counts ? OfPart[Classes[I].Part] : UINT64_MAX);
  std::vector<bool> IsHeavy;
  IsHeavy.reserve(Most.size());
  for (const uint64_t Period : Most)
    IsHeavy.push_back(Plan.Options.Graph.Type == GraphType::Fractal ||
                      percent(Period, LeastTotal) >= Plan.GraphThreshold);
  return IsHeavy;
}

void RowMaker::growCallGraphs() {
  const bool IsFractal = Plan.Options.Graph.Type == GraphType::Fractal;
  ChainSource Source{.Order = Plan.ChainOrder};
  std::vector<bool> HasGraph(Keyed.CodeParts.size());
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t>
      Graphs;
  uint64_t LeastTotal = UINT64_MAX;
  for (uint32_t RowId = 0; RowId < Rows.size(); ++RowId) {
    const double Share =
        percent(Rows[RowId].Costs.front().Total.Period, totalOf(RowId));
    if (Share < Plan.Options.PercentLimit.value_or(0) ||
        (!IsFractal && Share < Plan.GraphThreshold))
      continue;
    Graphs[RowIds[RowId]] = RowId;
    HasGraph[std::get<2>(RowIds[RowId])] = true;
    LeastTotal = std::min(LeastTotal, std::max<uint64_t>(totalOf(RowId), 1));
  }
  const std::vector<bool> IsHeavy = findHeavyLabels(LeastTotal);
  for (uint32_t I = 0; I < Classes.size(); ++I) {
    const CodeClass &Code = Classes[I];
    Source.Classes.push_back({IsHeavy[Code.Label] ? Code.Label : NoIndex,
                              HasGraph[Code.Part] ? Code.Part : NoIndex,
                              Code.Counts});
  }
  const auto RowOf = [&](GroupId Which, uint32_t Part) {
    const RowGroup &Group = Groups[Which.Index];
    const auto Found = Graphs.find({Group.Table, Group.Part, Part});
    return Group.Member != 0 || Found == Graphs.end() ? NoIndex : Found->second;
  };
  RowChains Chains = findChains(std::move(Traced), Source, Rows.size(), RowOf,
                                Samples.threads());

  const CallTreeSource Tree{Result.Labels, Plan.GraphThreshold, IsFractal};
  parallelFor(Samples.threads(), Rows.size(), [&](size_t RowId, unsigned) {
    if (!Chains.ByRow[RowId].empty())
      Rows[RowId].Calls = std::make_unique<CallBranch>(
          growCallTree(std::move(Chains.ByRow[RowId]), Tree, totalOf(RowId)));
  });
}

void RowMaker::keepStacks() {
  std::vector<RowStacks::Class> OfClass(Classes.size());
  for (const auto [I, Class] : llvm::enumerate(OfClass))
    Class = {Classes[I].Part, Classes[I].Label};
  std::vector<RowStacks::Group> OfGroup(Groups.size());
  for (const auto [I, Group] : llvm::enumerate(OfGroup))
    Group = {Groups[I].Member == 0 ? Groups[I].Table : NoIndex, Groups[I].Part};
  Result.Stacks =
      std::make_unique<RowStacks>(std::move(Traced), std::move(OfClass),
                                  std::move(OfGroup), Samples.threads());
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
    Result.Plan.Options.KeepsStacks ? Maker.keepStacks()
                                    : Maker.growCallGraphs();
  }
  Maker.finish();
}

} // namespace llperf
