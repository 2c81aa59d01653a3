#include "Diff/FlameGraph.h"

#include "Diff/StableNames.h"
#include "Export/Common.h"
#include "Export/FlameGraph.h"
#include "Profile/StackCounter.h"

namespace llperf {

/// What makes a run's periods the quantity that is compared.
static double scaleOf(const RunCosts &Run, const DiffSettings &Settings) {
  if (!Settings.Shares)
    return 1;
  return 100 /
         std::max<double>(1, (Settings.Relative ? Run.Kept : Run.Whole).Period);
}

void writeDiffFlameGraph(llvm::raw_ostream &Out, const RunSet &Runs,
                         const Matching &Matched, const Comparison &Diff,
                         Workers Threads) {
  FlamePage Page{pageTitle(Diff.Baseline.Paths) + " to " +
                     pageTitle(Diff.Candidate.Paths),
                 Diff.Settings.Shares ? "shares" : "costs"};
  // Lines and inlining are left out, since they differ between builds.
  Interner<FlameFrame> Frames;
  std::vector<uint32_t> FrameOfCode;
  for (const Code &Piece : Runs.Codes) {
    const RunValue &Value = Runs.Values[Piece.Function];
    const std::string &Object = Matched.objectName(Value.Object);
    FrameOfCode.push_back(
        Frames({Matched.Texts[Matched.TextOfValue[Piece.Function]], Object,
                FlameFrame::kindOf(Value.Kernel, Object == JitObject,
                                   Value.Kind == ValueKind::Function)}));
  }
  Page.Frames = sortValues(std::move(Frames), {&FrameOfCode});

  const Event Counted{.Name = Runs.Event,
                      .WeighedBy = Runs.WeighedBy,
                      .Measured = Runs.Measured};
  StackCounter<Trace, ClassId> Stacks;
  std::vector<ClassId> Path;
  for (const RunCosts &Run : Runs.Runs) {
    for (const Trace &Next : Run.Traced.Traces) {
      Path.clear();
      for (const ClassId Piece : Next.Path)
        Path.emplace_back(FrameOfCode[Piece.Index]);
      if (Next.Own)
        Stacks.count({GroupId(Page.Groups.size()), {}, {}, Next.Cost}, Path);
    }
    const bool IsOld = Run.Of == Side::Baseline;
    Page.Groups.push_back(
        {.Counted = &Counted,
         .Side = IsOld ? "baseline" : "candidate",
         .Scale =
             scaleOf(Run, Diff.Settings) /
             double((IsOld ? Diff.Baseline : Diff.Candidate).Paths.size())});
  }
  Page.Stacks = {Stacks.takeRows(), Stacks.Store};
  sortTraces(Page.Stacks, Threads);
  writeFlamePage(Out, Page);
}

} // namespace llperf
