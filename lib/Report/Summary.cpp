#include "Report/Summary.h"

#include "Report/TimelineText.h"
#include "Support/Color.h"
#include "Support/Counted.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace llperf {
namespace {

constexpr size_t Columns = 80, Lines = 23, LabelWidth = 10;

/// Of own costs.
Report reportBy(const char *Keys, const View &Samples, EventId Event,
                const FilterSettings &Filters, Timings &Timers) {
  ReportOptions Options{.Filters = Filters,
                        .Sort = llvm::cantFail(parseFields(Keys)),
                        .ShowModes = true,
                        .Children = false,
                        .Group = false,
                        .Branches = false,
                        .Graph = {.Type = GraphType::None},
                        .OmitsHashes = true};
  Options.Filters.Event = Samples.profile().Events[Event].Name;
  Diagnostics Unheard([](const Diagnostic &) {});
  return buildReport(
      llvm::cantFail(planReport(Options, Samples.profile(), Unheard)), Samples,
      Timers);
}

std::vector<Summary::Entry> entriesOf(const Report &Rows) {
  std::vector<Summary::Entry> Entries;
  for (const Histogram &Counts : llvm::ArrayRef(Rows.Histograms).take_front())
    for (const Row &Line : Counts.Rows) {
      const auto Text = [&](size_t Key) {
        return Key < Line.Values.size()
                   ? terminalSafe(
                         formatValue(Rows.Values[Key][Line.Values[Key]],
                                     Rows.Names, Decoration::Bare))
                   : "";
      };
      Entries.push_back({Text(0), Text(1),
                         percent(Line.Costs.front().Self.Period,
                                 Counts.Totals.front().Period)});
    }
  return Entries;
}

/// What followed `perf record` and its options, or else the busiest command.
std::string commandOf(const Profile &Data, const Summary &Found) {
  const llvm::StringRef Line = Data.Inputs.front().describe("cmdline");
  if (const llvm::StringRef Rest = Line.split(" -- ").second; !Rest.empty())
    return Rest.str();
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Line, Words);
  for (const llvm::StringRef Word :
       llvm::drop_begin(Words, std::min<size_t>(2, Words.size())))
    // A thread's name holds only the first 15 bytes of its program's.
    if (llvm::any_of(Data.Threads, [&](const Thread &Task) {
          return Task.Comm == llvm::sys::path::filename(Word).take_front(15);
        }))
      return {Word.begin(), Line.end()};
  return Data.Threads.empty() || Found.Threads.empty()
             ? (Line.empty() ? "[unknown]" : Line.str())
             : Data.Threads.front().ProcessComm;
}

class SummaryWriter {
public:
  SummaryWriter(const Summary &Found, const Profile &Data, bool InColor)
      : Found(Found), Data(Data), Counted(Data.Events[Found.Event]),
        InColor(InColor) {
    for (const RecordingInfo &Input : Data.Inputs)
      Duration += lengthOf(Input.Time.Selected);
  }

  void addRun();
  void addThreads();
  void addEntries(const char *Label, std::span<const Summary::Entry> Entries,
                  size_t Most);
  void addTimes();
  void addProblems(std::span<const Diagnostic> Problems);
  void addSuggestions(std::span<const Suggestion> Next);

  std::vector<std::string> Text;

private:
  static constexpr size_t Room = Columns - LabelWidth;

  /// A label stands only beside the first of its lines.
  void add(const char *Label, const std::string &Line) {
    const std::string Shown =
        std::exchange(LastLabel, Label) == Label ? "" : Label;
    Text.push_back(painted(Shown, Color::Bold, InColor) +
                   padding(LabelWidth, Shown) + Line);
  }

  const Summary &Found;
  const Profile &Data;
  const Event &Counted;
  bool InColor;
  uint64_t Duration = 0;
  const char *LastLabel = nullptr;
};

void SummaryWriter::addRun() {
  const std::string Host =
      terminalSafe(Data.Inputs.front().describe("hostname"));
  const std::string After =
      (Duration == 0 ? "" : ", for " + secondsText(Duration)) +
      (Data.Inputs.size() > 1
           ? " in " + counted(Data.Inputs.size(), "recording")
       : Host.empty() ? ""
                      : " on " + elide(Host, 20));
  const std::string Command = terminalSafe(commandOf(Data, Found));
  const size_t Left = Room - displayWidth(After);
  add("Ran",
      (displayWidth(Command) > Left ? cutShort(Command, Left) : Command) +
          After);

  const std::string Samples = counted(Found.Kept.Samples, "sample") + " of " +
                              terminalSafe(Counted.measure());
  std::string Line =
      Found.Ran
          ? secondsText(*Found.Ran)
          : Samples + ", " + std::to_string(Found.Kept.Period) + " in all";
  if (Found.Ran && Duration != 0)
    Line +=
        printed(", or %.2f CPUs busy", double(*Found.Ran) / double(Duration));
  if (Found.Waited)
    Line += "; threads waited for " + secondsText(*Found.Waited);
  else if (!Counted.SkipsKernel)
    Line += printed(", %.0f%% in the kernel",
                    percent(Found.InKernel, Found.Kept.Period));
  if (Found.Ran && !Found.Waited && Line.size() + Samples.size() + 3 <= Room)
    Line += " (" + Samples + ")";
  add(Found.Ran ? "CPU" : "Event", elide(Line, Room));
}

void SummaryWriter::addThreads() {
  constexpr size_t Most = 3, LongestName = 23;
  std::string Line;
  size_t Shown = 0;
  for (const Summary::Entry &Next :
       llvm::ArrayRef(Found.Threads).take_front(Most)) {
    const std::string More = (Line.empty() ? "" : ", ") +
                             elide(Next.Name, LongestName) +
                             printed(" %.0f%%", Next.Share);
    if (displayWidth(Line + More) + std::strlen(", and 1000 more") > Room)
      break;
    Line += More;
    ++Shown;
  }
  if (Shown < Found.Threads.size())
    Line += ", and " + std::to_string(Found.Threads.size() - Shown) + " more";
  // A store keeps no threads.
  if (!Line.empty() && !isFromStore(Data))
    add("Threads", Line);
}

void SummaryWriter::addEntries(const char *Label,
                               std::span<const Summary::Entry> Entries,
                               size_t Most) {
  constexpr size_t ShareWidth = 8;
  Entries = Entries.first(std::min(Most, Entries.size()));
  std::array<size_t, 2> Widths{};
  for (const Summary::Entry &Next : Entries)
    Widths = {std::max(Widths[0], displayWidth(Next.Name)),
              std::max(Widths[1], displayWidth(Next.Detail))};
  narrowColumns(Widths, Room - ShareWidth + ColumnGap, 0);
  for (const Summary::Entry &Next : Entries) {
    const std::string Name = elide(Next.Name, Widths[0]);
    add(Label,
        painted(printed("%5.1f%%", Next.Share), heatColor(Next.Share),
                InColor) +
            "  " + Name + padding(Widths[0] + ColumnGap, Name) +
            painted(elide(Next.Detail, Widths[1]), Color::Faint, InColor));
  }
}

void SummaryWriter::addTimes() {
  if (!Found.Times)
    return;
  const std::vector<Episode> Odd = longestEpisodes(*Found.Times, 2);
  for (const Episode &Next : Odd)
    add("When", elide("a " + describeEpisode(*Found.Times, Next), Room));
  if (Odd.empty())
    add("When", "no time is unlike the rest");
}

/// One that is alone gets room for its remedy.
void SummaryWriter::addProblems(std::span<const Diagnostic> Problems) {
  constexpr size_t MostLines = 4;
  const size_t Shown = std::min(
      Problems.size(), Problems.size() > MostLines ? MostLines - 1 : MostLines);
  for (const Diagnostic &Next : Problems.first(Shown)) {
    llvm::StringRef Message = Next.Text;
    Message.consume_front(inputNames(Data) + ": ");
    const std::vector<std::string> Wrapped =
        wrapped(terminalSafe(Message), Room);
    const size_t Kept = std::min(
        Wrapped.size(), std::max<size_t>(MostLines / Problems.size(), 1));
    for (size_t I = 0; I < Kept; ++I)
      add("Problems", I + 1 == Kept && Kept < Wrapped.size()
                          ? cutShort(Wrapped[I], Room)
                          : Wrapped[I]);
  }
  if (Shown < Problems.size())
    add("Problems", "and " + std::to_string(Problems.size() - Shown) + " more");
  if (Problems.empty())
    add("Problems", "none");
}

void SummaryWriter::addSuggestions(std::span<const Suggestion> Next) {
  for (const auto &[Command, Purpose] : Next) {
    const std::string Safe = terminalSafe(Command), Note = "  # " + Purpose;
    // A command that was cut would be of no use, and one that wraps costs a
    // line.
    if (Text.size() < Lines && displayWidth(Safe) <= Room)
      add("Next", std::string(Safe).append(painted(
                      displayWidth(Safe) + Note.size() <= Room ? Note : "",
                      Color::Faint, InColor)));
  }
}

} // namespace

void askForSummary(const FilterSettings &Filters, const Profile &Headers,
                   std::span<const EventId> Events, Query &Wanted) {
  askForStacks(Filters, Wanted);
  Wanted.Stacks = anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.Depth = std::max(Wanted.Depth, Detail::Lines);
  Wanted.ByState = true;
  Wanted.Listing = canPlaceInTime(Headers, Events);
}

Summary summarize(const View &Samples, EventId Event,
                  const FilterSettings &Filters, Timings &Timers) {
  const Profile &Data = Samples.profile();
  const llperf::Event &Counted = Data.Events[Event];
  Summary Found{.Event = Event, .Kept = Samples.kept(Event)};
  const Report ByThread = reportBy("pid", Samples, Event, Filters, Timers);
  Found.Threads = entriesOf(ByThread);
  for (const Histogram &Counts :
       llvm::ArrayRef(ByThread.Histograms).take_front())
    for (const Row &Line : Counts.Rows)
      Found.InKernel += Line.Costs.front().ByMode[size_t(CpuMode::Kernel)];
  Weight Waits;
  for (const auto [Number, Context] : llvm::enumerate(Data.Contexts))
    if (Context.Event == Event && Context.State != TaskState::Running)
      Waits += Samples.costs(ContextId(Number)).Kept;
  if (const Weight Running = Found.Kept - Waits;
      Counted.Measured != TimeMeasure::OffCpu)
    Found.Ran = Counted.timeOf(Running.Samples, Running.Period);
  if (Counted.hasWaits())
    Found.Waited = Waits.Period;
  Found.Functions =
      entriesOf(reportBy("sym,dso", Samples, Event, Filters, Timers));

  // A wait goes to the line that began it.
  FilterSettings Own = Filters;
  Own.HideSystem = true;
  if (Counted.hasWaits())
    Own.HideFrames += std::string(Own.HideFrames.empty() ? "" : "|") +
                      R"(^\[(sleeping|runnable|disk)]$)";
  Found.OwnLines =
      entriesOf(reportBy("srcline,inline", View(Data, Own, Samples.threads()),
                         Event, Own, Timers));
  std::erase_if(Found.OwnLines, [](const Summary::Entry &Line) {
    return Line.Name.find(':') == std::string::npos ||
           Line.Name.starts_with(Line.Detail + "+");
  });
  if (!Data.Listing.empty() && Counted.hasTimeline())
    Found.Times = llvm::cantFail(
        buildTimeline(Samples, Event, {.Keys = {findField("sym").Key}}));
  return Found;
}

void writeSummary(llvm::raw_ostream &Out, const Summary &Found,
                  const Profile &Data, std::span<const Diagnostic> Problems,
                  std::span<const Suggestion> Next, bool InColor) {
  SummaryWriter Writer(Found, Data, InColor);
  Writer.addRun();
  Writer.addThreads();
  Writer.Text.emplace_back();
  Writer.addEntries("Functions", Found.Functions,
                    Found.OwnLines.empty() ? 8 : 5);
  Writer.addEntries("Own lines", Found.OwnLines, 3);
  Writer.Text.emplace_back();
  Writer.addTimes();
  Writer.addProblems(Problems);
  Writer.addSuggestions(Next);
  for (const std::string &Line : Writer.Text)
    Out << llvm::StringRef(Line).rtrim(' ') << '\n';
}

} // namespace llperf
