// perf-diff: whether runs got slower, where, and how sure that is.
#include "DiffOptions.h"

#include "Common/ProfileOptions.h"
#include "Common/Tool.h"
#include "Diff/FlameGraph.h"
#include "Diff/Render.h"
#include "Diff/Runs.h"

#include <set>

using namespace llperf;

namespace {

/// Only one run's session lives at a time.
void readRun(const std::string &Path, Side Of, RunCollector &Runs,
             ProfileOptions &Input, Tool &Self) {
  const Runtime &Run = Self.runtime();
  const std::unique_ptr<Session> Opened =
      Self.check(Session::open({Path}, Self.search(), Run));
  const ReportPlan Plan = Self.check(Runs.plan(Opened->profile(), Run.Diags));
  Self.check(Opened->load(Plan.Wanted));

  const Timings::Scope Pass(Run.Timers, "project");
  const EventId Event =
      Self.check(Runs.chooseEvent(Opened->profile(), Run.Diags));
  const Filter Samples(Opened->profile(), Plan.Options.Filters);
  if (Plan.Wanted.Stacks)
    Input.warnOfCutStacks(Samples, {&Event, 1});
  Runs.add(Of, Plan, Samples, Event);
}

RunSet readRuns(const DiffOptions &Options, ProfileOptions &Input, Tool &Self) {
  RunCollector Runs(Options.Rows, Options.Format == DiffFormat::FlameGraph);
  std::set<std::string> Seen;
  for (const Side Of : {Side::Baseline, Side::Candidate})
    for (const std::string &Path :
         Of == Side::Baseline ? Options.Baseline : Options.Candidate) {
      if (!Seen.insert(Path).second)
        Self.warn(Path + " is given more than once, and counts as a separate "
                         "run each time");
      readRun(Path, Of, Runs, Input, Self);
    }
  return std::move(Runs).take();
}

void checkGate(const Comparison &Diff, bool Gate, Tool &Self) {
  // A mistyped filter must not pass a gate.
  if (Diff.Baseline.Samples == 0 && Diff.Candidate.Samples == 0 && Gate)
    Self.fail("the filters leave no samples for --fail-above to judge");
  if (Diff.Baseline.Samples == 0)
    Self.warn("the filters leave no samples of the baseline");
  if (Diff.Candidate.Samples == 0)
    Self.warn("the filters leave no samples of the candidate");
  if (!Gate)
    return;
  if (Diff.coversOnlySampling())
    Self.warn("with one run a side, noise between runs can trip --fail-above; "
              "give several with --baseline and --candidate");
  if (std::string Slower = describeOutcome(Diff, Verdict::Slower);
      !Slower.empty())
    Self.report(ExitStatus::GateTripped, llvm::StringRef(Slower).lower());
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self("perf-diff", "Shows what got slower or faster, and how surely.",
            "[OPTION]... [OLD NEW]");
  DiffOptions Options;
  addDiffOptions(Self.commandLine(), Options);
  ProfileOptions Input(Self);
  Self.addNameOptions();
  Self.parse(Argc, Argv);
  Self.checkUsage(settleSides(Options));
  Options.Rows.Filters = Input.filters();
  Options.Rows.Selection = Input.selection();
  Self.checkUsage(checkOptions(Options.Rows));

  const RunSet Runs = readRuns(Options, Input, Self);
  std::optional<Timings::Scope> Pass(std::in_place, Self.runtime().Timers,
                                     "compare");
  const Matching Matched = matchValues(Runs, Self.nameStyle(), Self.runtime());
  const Comparison Diff = compare(Runs, Matched, Options.Tests);
  checkGate(Diff, Options.Gate, Self);

  Pass.emplace(Self.runtime().Timers, "render");
  switch (Options.Format) {
  case DiffFormat::Text:
    writeDiffText(Self.out(), Diff,
                  {.LineWidth = Self.out().columns(),
                   .Headings = !Self.quiet(),
                   .Color = Self.color()});
    break;
  case DiffFormat::Json:
    writeDiffJson(Self.out(), Diff);
    break;
  case DiffFormat::Markdown:
    writeDiffMarkdown(Self.out(), Diff);
    break;
  case DiffFormat::FlameGraph:
    writeDiffFlameGraph(Self.out(), Runs, Matched, Diff);
    break;
  }
  Pass.reset();
  Self.finish();
}
