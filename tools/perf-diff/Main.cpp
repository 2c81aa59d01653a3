// perf-diff: whether runs got slower, where, and how sure that is.
#include "DiffOptions.h"

#include "Common/ProfileOptions.h"
#include "Common/Tool.h"
#include "Diff/FlameGraph.h"
#include "Diff/Render.h"
#include "Diff/Runs.h"
#include "Diff/Wording.h"
#include "Profile/Overflow.h"
#include "View/Spelling.h"
#include "View/Timeline.h"

#include "llvm/ADT/STLExtras.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llperf;

namespace {

/// Message without the numbers before its percent signs.
std::string withoutShares(const std::string &Message) {
  std::string Kept;
  for (const char Letter : Message) {
    if (Letter == '%')
      Kept.erase(Kept.find_last_not_of("0123456789.") + 1);
    Kept += Letter;
  }
  return Kept;
}

/// Holds one run's session at a time.
class RunReader {
public:
  RunReader(const DiffOptions &Options, ProfileOptions &Input, Tool &Self)
      : Input(Input), Self(Self), Options(Options),
        Diags([this](const Diagnostic &Warning) { warnOnce(Warning); }),
        Run{Diags, Self.runtime().Timers, Self.runtime().Threads} {}

  void read(Side Of, const std::vector<std::string> &Paths) {
    for (const std::string &Path : Paths)
      readRun(Of, Path, &Path == Paths.data());
  }
  RunSet take() && { return std::move(*Runs).take(); }

private:
  /// Every run would warn of a stripped library, each with its own share.
  void warnOnce(const Diagnostic &Warning) {
    if (Warned.insert(withoutShares(Warning.Text)).second)
      Self.runtime().Diags.warn(Warning);
  }
  void readRun(Side Of, const std::string &Path, bool IsFirstOfSide);
  void checkIsOneWholeRun(const Profile &Data, const std::string &Path);
  void addParts(const Profile &Data, const ReportPlan &Plan, EventId Event);

  ProfileOptions &Input;
  Tool &Self;
  const DiffOptions &Options;
  /// Made for the first run, whose fields can be keys.
  std::unique_ptr<RunCollector> Runs;
  Diagnostics Diags;
  Runtime Run;
  std::set<std::string> Warned, PathsRead;
};

/// Part of a run looks like a faster one, and several like a slower one.
void RunReader::checkIsOneWholeRun(const Profile &Data,
                                   const std::string &Path) {
  uint64_t Recordings = 0;
  for (const RecordingInfo &Part : Data.Inputs) {
    // An input from perf-query stands for all the profiles that it added up.
    uint64_t Count = 0;
    llvm::to_integer(Part.describe(RecordingInfo::ProfilesLabel), Count);
    Recordings += std::max<uint64_t>(Count, 1);
  }
  if (Recordings > 1 && !Options.Tests.Shares)
    Self.warn(Path + " is the sum of " + std::to_string(Recordings) +
              " recordings, but counts as one run; give each its own file, or "
              "compare with --shares");
  for (const RecordingInfo &Part : Data.Inputs)
    if (Options.Tests.HasThreshold && Part.isDamaged())
      Self.fail(Path + " is not a whole run, so --fail-above cannot judge it");
}

/// The sides of --during.
void RunReader::addParts(const Profile &Data, const ReportPlan &Plan,
                         EventId Event) {
  Self.check(requireTimeline(Data, {&Event, 1}, "--during"));
  const RecordedTime &Time = Data.Inputs.front().Time;
  const Intervals Inside = unite(Time.locate(Options.During));
  if (intersect(Inside, Time.Selected).empty())
    Self.fail(inputNames(Data) + ": --during selects nothing; " +
              Time.describe());
  if (intersect(Inside, Time.Selected) == Time.Selected)
    Self.fail(inputNames(Data) + ": --during leaves nothing to compare with; " +
              Time.describe());
  FilterSettings Filters = withMatchingSymbols(Plan.Options.Filters, Data);
  for (const Side Of : {Side::Baseline, Side::Candidate}) {
    const Intervals &Times = Filters.During.emplace(
        Of == Side::Baseline ? complement(Inside) : Inside);
    const View Samples(Data, Filters, Run.Threads);
    if (Plan.Wanted.Stacks && Of == Side::Candidate)
      Input.warnOfCutStacks(Samples, {&Event, 1});
    Runs->add(Of, Plan, Samples, Event, intersect(Times, Time.Selected));
  }
}

void RunReader::readRun(Side Of, const std::string &Path, bool IsFirstOfSide) {
  if (!PathsRead.insert(Path).second)
    Self.warn(Path + " is given more than once, and counts as a separate run "
                     "each time");
  const std::unique_ptr<Session> Opened = Input.open({Path}, Run);
  if (!Runs) {
    const ReportOptions Rows =
        Input.settleKeys(Options.Rows, Opened->profile());
    Self.checkUsage(checkKeysMatch(Rows.Sort));
    Runs = std::make_unique<RunCollector>(Rows, Options.Format ==
                                                    DiffFormat::FlameGraph);
  }
  ReportPlan Plan = Self.check(Runs->plan(Opened->profile(), Diags));
  Plan.Wanted.Listing = !Options.During.empty();
  Self.check(Opened->load(Plan.Wanted));

  const Timings::Scope Pass(Run.Timers, "project");
  const Profile &Data = Opened->profile();
  checkIsOneWholeRun(Data, Path);
  const EventId Event = Self.check(Runs->chooseEvent(Data, Diags));
  if (llvm::is_contained(overflowingEvents(Data), Event))
    Self.fail(Path + ": its sums overflow 64 bits, so it cannot be compared");
  if (!Options.During.empty())
    return addParts(Data, Plan, Event);
  const View Samples(Data, withMatchingSymbols(Plan.Options.Filters, Data),
                     Run.Threads);
  if (Plan.Wanted.Stacks && IsFirstOfSide)
    Input.warnOfCutStacks(Samples, {&Event, 1});
  Runs->add(Of, Plan, Samples, Event);
}

void checkGate(const Comparison &Diff, const DiffOptions &Options, Tool &Self) {
  const bool Gate = Options.Tests.HasThreshold;
  // A mistyped filter must not pass a gate.
  if (Diff.Baseline.Samples == 0 && Diff.Candidate.Samples == 0 && Gate)
    Self.fail("the filters leave no samples for --fail-above to judge");
  // Part of a recording may well have none.
  const bool AreParts = Diff.Candidate.Times.has_value();
  if (Diff.Baseline.Samples == 0 && (!AreParts || Diff.Candidate.Samples == 0))
    Self.warn("the filters leave no samples of the baseline", "empty");
  if (Diff.Candidate.Samples == 0 && !AreParts)
    Self.warn("the filters leave no samples of the candidate", "empty");
  if (!Gate)
    return;
  if (Diff.coversOnlySampling() && !AreParts)
    Self.warn("with one run a side, noise between runs can trip --fail-above; "
              "give several with --baseline and --candidate");
  if (std::string Slower = wording::describeOutcome(Diff, Verdict::Slower);
      !Slower.empty())
    Self.report(ExitStatus::GateTripped, llvm::StringRef(Slower).lower());
  if (std::string Doubt = wording::totalDoubt(Diff);
      Options.FailsInconclusive && !Doubt.empty())
    Self.report(ExitStatus::GateTripped, Doubt.replace(0, 1, "t"));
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
  for (const char *Name : {"--fail-inconclusive", "--ignore-moves"})
    if (Self.commandLine().given(Name) && !Options.Tests.HasThreshold)
      Self.failUsage(std::string(Name) + " needs --fail-above");
  if (!Self.commandLine().given("--format") &&
      Self.outputPath().ends_with(".html"))
    Options.Format = DiffFormat::FlameGraph;
  Options.Rows.Filters = Input.filters();
  Options.Rows.Selection = Input.selection();
  Self.checkUsage(checkOptions(Options.Rows));

  RunReader Reader(Options, Input, Self);
  Reader.read(Side::Baseline, Options.Baseline);
  Reader.read(Side::Candidate, Options.Candidate);
  const RunSet Runs = std::move(Reader).take();

  std::optional<Timings::Scope> Pass(std::in_place, Self.runtime().Timers,
                                     "compare");
  const Matching Matched = matchValues(Runs, Self.nameStyle(), Self.runtime());
  const Comparison Diff =
      compare(Runs, Matched, Options.Tests, Self.runtime().Threads);
  checkGate(Diff, Options, Self);

  Pass.emplace(Self.runtime().Timers, "render");
  switch (Options.Format) {
  case DiffFormat::Text:
    writeDiffText(Self.out(), Diff,
                  {.LineWidth = Self.out().columns(),
                   .Headings = !Self.quiet(),
                   .Color = Self.color()});
    break;
  case DiffFormat::Json:
    writeDiffJson(Self.out(), Diff, Self.runtime().Diags);
    break;
  case DiffFormat::Markdown:
    writeDiffMarkdown(Self.out(), Diff);
    break;
  case DiffFormat::FlameGraph:
    writeDiffFlameGraph(
        Self.out(), Runs, Matched, Diff,
        spellFilters(Options.Rows.Filters, Options.Rows.Selection),
        Self.runtime().Threads);
    break;
  }
  Pass.reset();
  Self.finish();
}
