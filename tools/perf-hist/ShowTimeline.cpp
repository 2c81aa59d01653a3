#include "ShowTimeline.h"

#include "Report/RecordingText.h"
#include "Report/TimelineText.h"
#include "View/RecordedKeys.h"

namespace llperf {

void checkTimelineOptions(const HistOptions &Options, Tool &Self) {
  for (const char *Name :
       {"--fields", "--hierarchy", "--stats", "--header-only", "--explain",
        "--require-resolved", "--parent", "--exclude-other", "--mem-mode"})
    if (Self.commandLine().given(Name))
      Self.failUsage(std::string("--timeline does not go with ") + Name);
  if (Options.Format == HistFormat::Addresses ||
      Options.Format == HistFormat::Profile)
    Self.failUsage("--timeline needs --format=text, json or csv");
}

static TimelineSettings settingsFor(const ReportOptions &Rows,
                                    const Profile &Headers,
                                    std::span<const EventId> Events,
                                    Tool &Self) {
  TimelineSettings Settings{
      .SlotWidth =
          Self.commandLine().given("--time-quantum") ? Rows.TimeQuantum : 0,
      .Callers = Rows.Children.value_or(true),
      .FullSourcePaths = Rows.FullSourcePaths};
  if (Rows.Sort.Extends)
    Settings.Keys.push_back(findField("sym").Key);
  for (const Field &Column : Rows.Sort.Fields) {
    if (!Column.Key || Column.Key->Needs == Recorded::Time ||
        Column.Key->Needs == Recorded::Branches ||
        Column.Key->Needs == Recorded::Stacks)
      Self.failUsage(
          "--sort: " +
          (Column.Key ? Column.Key->Name : std::string(Column.Amount->Name)) +
          " cannot lead a slot of --timeline");
    Self.check(requireKey(*Column.Key, Headers, Events));
    Settings.Keys.push_back(Column.Key);
  }
  return Settings;
}

/// Empty if perf-diff cannot read the input.
static std::string commandToCompare(const Episode &Odd, const Timeline &Line,
                                    const Profile &Data,
                                    const ProfileOptions &Input) {
  const Event &Counted = Data.Events[Line.Event];
  // Samples cannot say what a stall waited for.
  const bool NeedsWaits = Odd.Mark == Oddity::Stall && !Counted.hasWaits() &&
                          Data.Inputs.front().HoldsWaits;
  const bool IsOneOfMany = llvm::count_if(Data.Events, [](const Event &Other) {
                             return Other.RecordedSamples != 0;
                           }) > 1;
  const std::string Command = Input.commandFor(
      "perf-diff", NeedsWaits ? TimeMeasure::Wall : Counted.Measured,
      IsOneOfMany && !NeedsWaits ? Counted.Name : "");
  return Command.empty() || Data.Inputs.size() > 1
             ? ""
             : Command + " --during " + rangeText(roundedInwards(Odd.Times));
}

void showTimeline(const HistOptions &Options, Session &Opened,
                  ProfileOptions &Input, Tool &Self) {
  const FilterSettings &Filters = Options.Rows.Filters;
  const Profile &Data = Opened.profile();
  std::vector<EventId> Events = Self.check(selectEvents(Data, Filters.Event));
  TimelineSettings Settings = settingsFor(Options.Rows, Data, Events, Self);
  Query Wanted = Options.Rows.Selection;
  Self.check(askForFilters(Filters, Data, Events, Wanted));
  Self.check(askForTimeline(Settings, Data, Events, Wanted));
  // All of one recording is loaded, to know what is usual in it.
  const TimeSelection When = Data.Inputs.size() == 1
                                 ? std::exchange(Wanted.When, {})
                                 : TimeSelection();
  Self.check(Opened.load(Wanted));
  if (!When.empty())
    Settings.Shown = unite(Data.Inputs.front().Time.locate(When));

  std::optional<Timings::Scope> Pass(std::in_place, Self.runtime().Timers,
                                     "timeline");
  const View Samples(Data, Filters, Self.runtime().Threads);
  std::erase_if(Events, [&](EventId Which) {
    return !Data.Events[Which].hasTimeline() || Data.Events[Which].IsTracking;
  });
  // A time with no samples at all is a stall, and has its empty rows.
  if (std::vector<EventId> Sampled = withSamples(Data, Events);
      !Sampled.empty())
    Events = std::move(Sampled);
  if (llvm::all_of(Events, [&](EventId Which) {
        return Samples.kept(Which).Samples == 0;
      }))
    Input.warnOfEmptyOutput(Data);
  std::vector<Timeline> Lines;
  Lines.reserve(Events.size());
  for (const EventId Event : Events)
    Lines.push_back(Self.check(buildTimeline(Samples, Event, Settings)));

  if (const std::string Miss = Data.Inputs.front().Time.describeMiss(
          When,
          llvm::any_of(
              Lines, [](const Timeline &Line) { return !Line.Slots.empty(); }));
      !Miss.empty())
    Self.warn(inputNames(Data) + ": " + Miss, "empty");

  if (Options.Header)
    writeHeaders(Self.out(), Data);
  if (Options.Format == HistFormat::Json)
    writeTimelineJson(Self.out(), Lines, Data, Self.runtime().Diags);
  else if (Options.Format == HistFormat::Csv)
    writeTimelineCsv(Self.out(), Lines, Data);
  else
    for (const Timeline &Line : Lines)
      writeTimelineText(Self.out(), Line, Data, Options.Style,
                        [&](const Episode &Odd) {
                          return commandToCompare(Odd, Line, Data, Input);
                        });
  Pass.reset();
  Self.finish();
}

} // namespace llperf
