// perf-hist: where a recording's samples fell, as `perf report --stdio` shows.
#include "ShowSummary.h"
#include "ShowTimeline.h"

#include "Common/SaveProfile.h"
#include "Common/StartBrowser.h"
#include "Common/Tool.h"
#include "Keys/Events.h"
#include "Report/DataFormats.h"
#include "Report/Explain.h"
#include "Report/RecordingText.h"
#include "View/Histogram.h"
#include "View/Plan.h"
#include "View/WaitHint.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

using namespace llperf;

namespace {

/// Each of these takes the place of the rows, and some are only for text.
void checkOneKindOfOutput(const HistOptions &Options, Tool &Self) {
  const CommandLine &Line = Self.commandLine();
  for (const char *Own : {"--summary", "--tasks", "--mmaps", "--threads"}) {
    if (!Line.given(Own))
      continue;
    if (Options.Format != HistFormat::Text)
      Self.failUsage(std::string(Own) + " needs --format=text");
    for (const llvm::StringRef Other :
         {"--summary", "--timeline", "--explain", "--stats", "--header-only"})
      if (Other != Own && Line.given(Other.str()))
        Self.failUsage(std::string(Own) + " does not go with " + Other.str());
    if (Options.RequiredNames && Own != llvm::StringRef("--threads"))
      Self.failUsage(std::string(Own) + " does not go with --require-resolved");
  }
  if (Options.ThreadCounts &&
      Options.Rows.Selection.Measure != TimeMeasure::None)
    Self.failUsage("--threads does not go with --measure");
}

/// Joins what the shared options said to perf-hist's own, and checks the whole.
void settle(HistOptions &Options, ProfileOptions &Input, Tool &Self) {
  settleRows(Options, Input, Self);
  ReportOptions &Rows = Options.Rows;

  TextStyle &Style = Options.Style;
  Style.LineWidth = Style.Separator.empty() ? Self.out().columns() : 0;
  Style.Headings = !Self.quiet();
  Style.Color = Self.color();
  Style.SymbolAddresses = Self.verbosity() > 0;
  Style.TimeSlices = Input.timeSlices();

  Rows.ShowsEmptyEvents = !Options.SkipsEmpty;
  checkOneKindOfOutput(Options, Self);
  if (Options.Timeline)
    checkTimelineOptions(Options, Self);
  // A gate that was never looked at would seem to have passed.
  if (Options.RequiredNames && (Options.HeaderOnly || Options.Stats))
    Self.failUsage(
        "--require-resolved does not go with --header-only or --stats");
  if (Options.Format == HistFormat::Text) {
    Rows.OmitsHashes = Style.LineWidth != 0;
    Rows.CutTail = Style.LineWidth != 0 && !Rows.PercentLimit;
    return;
  }
  if (Options.Header || Options.HeaderOnly || Options.Stats)
    Self.failUsage("--header, --header-only and --stats need --format=text");
  if (Rows.Hierarchy || Rows.Graph.Asked)
    Self.failUsage("--hierarchy and call graphs need --format=text; "
                   "perf-export writes stacks for programs");
  if (Options.Explain && Options.Format != HistFormat::Json)
    Self.failUsage("--explain needs --format=text or --format=json");
  if (Options.RequiredNames && Options.Format == HistFormat::Profile)
    Self.failUsage("--require-resolved does not go with --format=profile");
  askForPlainRows(Rows);
}

ReportPlan plan(HistOptions Options, const Profile &Headers, Tool &Self) {
  const bool ListsAddresses = Options.Format == HistFormat::Addresses;
  if (ListsAddresses || Options.Explain) {
    Options.Rows.Branches = Options.Rows.Branches.value_or(false);
    Options.Rows.Children = false;
    Options.Rows.Sort = llvm::cantFail(parseFields("dso"));
    Options.Rows.Graph.Type = GraphType::None;
  }
  ReportPlan Plan =
      Self.check(planReport(Options.Rows, Headers, Self.runtime().Diags));
  Query &Wanted = Plan.Wanted;
  Wanted.Tasks = Options.ThreadCounts;
  if (ListsAddresses || Options.RequiredNames)
    Wanted.Depth = std::max(Wanted.Depth, Detail::Symbols);
  if (Options.Explain)
    askForGaps(Headers, Wanted);
  return Plan;
}

void load(const HistOptions &Options, const Query &Wanted, Session &Opened,
          Tool &Self) {
  Self.check(Opened.load(Wanted));
  if (Options.Header)
    writeHeaders(Self.out(), Opened.profile());
}

void explain(const HistOptions &Options, const View &Samples,
             std::span<const EventId> Events, Tool &Self) {
  std::vector<EventGaps> Gaps;
  for (const EventId Event : Events)
    Gaps.push_back(findGaps(Samples, Event));
  if (Options.Format == HistFormat::Json)
    explainAsJson(Self.out(), Gaps, Samples.profile(), Self.runtime().Diags);
  else
    explainAsText(Self.out(), Gaps, Samples.profile());
}

void writeTextWithHint(const HistOptions &Options, const Report &Rows,
                       const Profile &Data, Tool &Self) {
  if (Options.Style.LineWidth != 0 && Options.Style.Headings)
    if (const std::string Hint = hintAtWaits(Data); !Hint.empty())
      Self.out() << "# " << Hint << "\n#\n";
  writeText(Self.out(), Rows, Data, Options.Style);
}

void writeRows(const HistOptions &Options, const Report &Rows,
               const Profile &Data, Tool &Self) {
  const Timings::Scope Pass(Self.runtime().Timers, "render");
  if (Options.Format == HistFormat::Json)
    writeJson(Self.out(), Rows, Data, Self.runtime().Diags);
  else if (Options.Format == HistFormat::Csv)
    writeCsv(Self.out(), Rows, Data);
  else
    writeTextWithHint(Options, Rows, Data, Self);
}

/// Ends the process, to spare destroying a large report.
[[noreturn]] void showSamples(const HistOptions &Options, Session &Opened,
                              ProfileOptions &Input, Tool &Self) {
  const ReportPlan Plan = plan(Options, Opened.profile(), Self);
  load(Options, Plan.Wanted, Opened, Self);
  const Profile &Data = Opened.profile();
  const View Samples(Data, Plan.Options.Filters, Self.runtime().Threads);
  const std::vector<EventId> Events = withSamples(
      Data, Self.check(selectEvents(Data, Plan.Options.Filters.Event)));
  if (Events.empty())
    Input.warnOfEmptyOutput(Data);
  if (Plan.Wanted.Stacks && !Options.Explain)
    Input.warnOfCutStacks(Samples, Events);
  if (Options.RequiredNames)
    if (llvm::Error Tripped =
            requireNames(Samples, Events, *Options.RequiredNames))
      Self.report(ExitStatus::GateTripped, llvm::toString(std::move(Tripped)));

  if (Options.Explain) {
    explain(Options, Samples, Events, Self);
    Self.finish();
  }
  if (Options.Format == HistFormat::Addresses) {
    const EventId Event = chooseOneEvent(Data, Events, Self.runtime().Diags);
    writeAddresses(Self.out(), Data,
                   findHotAddresses(Samples, Event, Plan.Options.Relative,
                                    Plan.Options.PercentLimit.value_or(0)));
    Self.finish();
  }
  if (!Self.commandLine().given("--sort"))
    Input.warnOfUnreadFormats(Data, Events);
  Self.check(checkGroupSizes(Data, Plan.Options));
  const Report Rows = buildReport(Plan, Samples, Self.runtime().Timers);
  if (llvm::all_of(Rows.Histograms,
                   [](const Histogram &Counts) { return Counts.Rows.empty(); }))
    Input.warnOfEmptyOutput(Data);
  if (Options.ThreadCounts && !hasThreadCounts(Data))
    Self.warn(inputNames(Data) +
              ": it holds no counts of threads; record with "
              "`perf record -s`, or see their samples with -s pid");
  writeRows(Options, Rows, Data, Self);
  if (Options.ThreadCounts)
    writeThreadCounts(Self.out(), Data);
  Self.finish();
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self("perf-hist", "Shows where a recording's samples fell.",
            "[OPTION]... [SYMBOL]");
  ProfileOptions Input(Self);
  Input.allowSymbolArgument();
  HistOptions Options;
  addHistOptions(Self.commandLine(), Options);
  addHistOutputOptions(Self.commandLine(), Options);
  Self.addNameOptions();
  Self.parse(Argc, Argv);
  if (Options.Browse)
    startBrowser(Self, Argc, Argv);
  settle(Options, Input, Self);

  if (Options.Format == HistFormat::Profile)
    Input.allowUpdatingProfile();
  const std::unique_ptr<Session> Opened = Input.open();
  Options.Rows = Input.settleKeys(Options.Rows, Opened->profile());
  if (Options.HeaderOnly) {
    writeHeaders(Self.out(), Opened->profile());
  } else if (Options.Format == HistFormat::Profile) {
    saveProfile(*Opened, Input, withDefaultParent(Options.Rows),
                Options.Sources, Self);
  } else if (Options.Stats) {
    load(Options, Input.selection(), *Opened, Self);
    writeStats(Self.out(), Opened->profile(), Options.SkipsEmpty);
  } else if (Options.Tasks || Options.Mappings) {
    load(Options, {.Depth = Detail::Objects, .Tasks = true}, *Opened, Self);
    writeTasks(Self.out(), Opened->profile(), Options.Mappings);
  } else if (Options.Summary) {
    showSummary(Options, *Opened, Input, Self);
  } else if (Options.Timeline) {
    showTimeline(Options, *Opened, Input, Self);
  } else {
    showSamples(Options, *Opened, Input, Self);
  }
  Self.finish();
}
