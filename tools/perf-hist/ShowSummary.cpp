#include "ShowSummary.h"

#include "Report/Summary.h"
#include "View/Spelling.h"
#include "View/WaitHint.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

/// The most useful first, since the screen may not hold them all.
static std::vector<Suggestion> suggest(const Summary &Found,
                                       const Profile &Data,
                                       const ProfileOptions &Input,
                                       bool HasProblems) {
  const TimeMeasure Measure = Input.selection().Measure;
  std::vector<Suggestion> Next;
  const auto Add = [&](const char *Program, TimeMeasure With,
                       const std::string &Flags, const char *Purpose) {
    // What a pipe brought must be brought again. A long path leaves no room.
    constexpr size_t LongestPath = 25;
    std::string Command =
        Input.commandFor(Program, With, Input.filters().Event);
    if (Command.empty() || llvm::join(Input.inputs(), " ").size() > LongestPath)
      Command =
          spellCommand(Program, {"FILE"}, Input.filters(), {.Measure = With});
    Next.push_back({Command + Flags, Purpose});
  };
  if (!hintAtWaits(Data).empty() && Data.Inputs.front().HoldsWaits)
    Add("perf-hist", TimeMeasure::Wall, "", "it mostly waited");
  else if (!hintAtWaits(Data).empty())
    Next.push_back(
        {"perf record --switch-events -g", "it was mostly off the CPU; why?"});
  Add("perf-browse", Measure, "", "explore it");
  if (HasProblems)
    Add("perf-hist", Measure, " --explain", "what is unknown, and the remedy");
  if (Found.Times && !Found.Times->Episodes.empty())
    Add("perf-hist", Measure, " --timeline", "what happened when");
  Add("perf-annotate", Measure, "", "inside the hottest functions");
  if (Data.HasStacks)
    Add("perf-export", Measure, " -o flame.html", "a flame graph");
  else
    Next.push_back(
        {"perf record --call-graph dwarf --user-callchains", "to see callers"});
  return Next;
}

void showSummary(const HistOptions &Options, Session &Opened,
                 ProfileOptions &Input, Tool &Self) {
  const FilterSettings &Filters = Options.Rows.Filters;
  const Profile &Data = Opened.profile();
  std::vector<EventId> Events = Self.check(selectEvents(Data, Filters.Event));
  Query Wanted = Options.Rows.Selection;
  Self.check(askForFilters(Filters, Data, Events, Wanted));
  askForSummary(Filters, Data, Events, Wanted);
  // They would push the summary off the screen, which has them anyway.
  if (Self.out().is_displayed())
    Self.holdWarnings();
  Self.check(Opened.load(Wanted));

  Events = Self.check(selectEvents(Data, Filters.Event));
  const std::vector<EventId> Sampled = withSamples(Data, Events);
  const auto OfTime = llvm::find_if(Sampled, [&](EventId Which) {
    return Data.Events[Which].timeOf(0, 0).has_value();
  });
  const EventId Event = OfTime != Sampled.end() ? *OfTime
                        : Sampled.empty()       ? Events.front()
                                                : Sampled.front();
  const View Samples(Data, Filters, Self.runtime().Threads);
  if (Wanted.Stacks)
    Input.warnOfCutStacks(Samples, {&Event, 1});
  if (Samples.kept(Event).Samples == 0)
    Input.warnOfEmptyOutput(Data);
  const Summary Found =
      summarize(Samples, Event, Filters, Self.runtime().Timers);
  const std::vector<Diagnostic> Problems = Self.runtime().Diags.all();
  writeSummary(Self.out(), Found, Data, Problems,
               suggest(Found, Data, Input, !Problems.empty()), Self.color());
  Self.finish();
}

} // namespace llperf
