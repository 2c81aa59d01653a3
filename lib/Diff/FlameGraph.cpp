#include "Diff/FlameGraph.h"

#include "Diff/StableNames.h"
#include "Export/FlameGraph.h"

namespace llperf {

/// What makes a run's periods the quantity that is compared.
static double scaleOf(const RunCosts &Run, const DiffSettings &Settings) {
  if (!Settings.Shares)
    return Run.scale();
  return 100 /
         std::max<double>(1, (Settings.Relative ? Run.Kept : Run.Whole).Period);
}

/// Of each kind, the worst of each side.
static void addNotes(const RunSet &Runs, const std::string &Filters,
                     FlamePage &Page) {
  std::map<std::pair<Side, std::string_view>, const Caveat *> Worst;
  for (const RunCosts &Run : Runs.Runs)
    for (const Caveat &Next : Run.Caveats)
      if (const Caveat *&Known = Worst[{Run.Of, Next.Kind}];
          !Known || Known->Share < Next.Share)
        Known = &Next;
  for (const auto &[Key, Next] : Worst)
    Page.Notes.emplace_back(
        EventId(),
        (Key.first == Side::Baseline ? "Baseline: " : "Candidate: ") +
            Next->Text);
  if (!Filters.empty())
    Page.Notes.emplace_back(EventId(), filterCaveat(Filters).Text);
}

void writeDiffFlameGraph(llvm::raw_ostream &Out, const RunSet &Runs,
                         const Matching &Matched, const Comparison &Diff,
                         const std::string &Filters, Workers Threads) {
  const std::optional<Intervals> &During = Diff.Candidate.Times;
  FlamePage Page{exportTitle(Diff.Baseline.Paths) +
                     (During ? " at " + rangesText(roundedInwards(*During)) +
                                   " against the rest"
                             : " to " + exportTitle(Diff.Candidate.Paths)),
                 Diff.Settings.Shares ? "shares"
                 : During             ? "rates"
                                      : "costs"};
  addNotes(Runs, Filters, Page);
  // Lines are left out, since they differ between builds.
  Interner<FlameFrame> Frames;
  std::vector<uint32_t> FrameOfCode;
  for (const Code &Piece : Runs.Codes) {
    const RunValue &Value = Runs.Values[Piece.Function];
    const std::string &Object = Matched.objectName(Value.Object);
    FrameOfCode.push_back(
        Frames({.Name = Matched.Texts[Matched.TextOfValue[Piece.Function]],
                .Object = Object,
                .Kind = kindOfCode(Value.Kernel, Object == JitObject,
                                   Value.Kind == ValueKind::Function),
                .Inlined = Piece.Inlined}));
  }
  Page.Frames = sortValues(std::move(Frames), {&FrameOfCode});

  const Event Counted = Runs.event();
  TraceSet Stacks;
  std::vector<FlameCost> Costs;
  std::vector<ClassId> Path;
  for (const RunCosts &Run : Runs.Runs) {
    for (const Trace &Next : Run.Traced.Traces) {
      Path.clear();
      for (const ClassId Piece : Next.Path)
        Path.emplace_back(FrameOfCode[Piece.Index]);
      if (!Next.Own)
        continue;
      Stacks.Traces.push_back(
          {GroupId(Costs.size()), {}, Stacks.Paths.add(Path)});
      Costs.push_back({0, uint32_t(Page.Groups.size()), Next.Cost});
    }
    const bool IsOld = Run.Of == Side::Baseline;
    Page.Groups.push_back(
        {.Counted = &Counted,
         .Side = IsOld ? "baseline" : "candidate",
         .Scale =
             scaleOf(Run, Diff.Settings) /
             double((IsOld ? Diff.Baseline : Diff.Candidate).Paths.size())});
  }
  StackTree Tree(std::move(Stacks), Costs.size(), Threads);
  for (const auto &[Next, Node] : llvm::zip(Costs, Tree.NodeOf))
    Next.Node = Node;
  Page.Nodes = std::move(Tree.Nodes);
  Page.setCosts(Costs, Threads);
  writeFlamePage(Out, Page);
}

} // namespace llperf
