// The Firefox Profiler's processed format, version 55 (src/types/profile.ts and
// docs-developer/CHANGELOG-formats.md in github.com/firefox-devtools/profiler).
// The profiler upgrades old versions as it reads them.
//
// It is one JSON object with a list of threads. A thread has samples, which
// make its call tree and its graph of CPU use, and markers, which are drawn at
// their times. Times are milliseconds from the start. Perfetto reads it too,
// provided that `meta` comes first, samples have times and not their
// differences, and no marker's time is null.
#include "Export/Firefox.h"

#include "Export/FirefoxTables.h"
#include "Support/OrderedOutput.h"
#include "View/Caveats.h"
#include "View/Timeline.h"

#include <map>

namespace llperf {
namespace {

constexpr int ProcessedVersion = 55, GeckoVersion = 31;
/// Names and colours, by CodeKind. The first grey one is the reader's default.
constexpr auto Categories =
    std::to_array<std::pair<const char *, const char *>>(
        {{"User", "yellow"},
         {"Kernel", "orange"},
         {"JIT", "green"},
         {"Waiting", "lightblue"},
         {"Other", "grey"}});
/// A busy pipe makes millions of shorter waits.
constexpr uint64_t ShortestMarkedWait = 100'000;

double milliseconds(uint64_t Nanoseconds) { return double(Nanoseconds) / 1e6; }

bool isTracepoint(const Event &Counted) {
  return !Counted.Fields.empty() || !Counted.FormatProblem.empty();
}

/// A thread under all its names.
struct Track {
  const Thread *Task = nullptr;
  /// Its input's number, since hosts use the same ones.
  uint32_t Input = 0;
  /// Indices of the listing.
  std::vector<uint32_t> Listed;
};

struct Sample {
  uint64_t Time;
  uint32_t Row;
  double Weight;
  /// The nanoseconds that the thread ran since its last sample.
  uint64_t Ran;
};

class FirefoxWriter {
public:
  FirefoxWriter(const View &Samples, std::span<const EventId> Events);

  void writeMeta(JsonWriter &Json, const std::string &Filters) const;
  void writeThread(JsonWriter &Json, const Track &Own,
                   FirefoxTables &Tables) const;

  FirefoxCode Code;
  std::vector<Track> Tracks;

private:
  void chooseEvents(std::span<const EventId> Events);
  void findTracks();
  const SampleContext &contextOf(const ListedSample &Listed) const {
    return Data.context(Data.Samples[Listed.Row]);
  }
  void addSpan(const TimedSample &Span, uint64_t &Ran,
               std::vector<Sample> &Into) const;
  void writeSamples(JsonWriter &Json, const Track &Own,
                    FirefoxTables &Tables) const;
  void writeMarkers(JsonWriter &Json, const Track &Own,
                    FirefoxTables &Tables) const;
  std::string markerText(const SampleContext &Context) const;

  const View &Samples;
  const Profile &Data;
  /// The one that makes the samples, which may be a measure; and the off-CPU
  /// time that was added to the recorded events. Either may be missing.
  EventId Sampled, Waits;
  bool IsMeasure = false, IsOfTime = true;
  uint64_t SampleInterval = 1'000'000;
  /// Long spans are cut at these, so that a zoom gets its part of them.
  TimeSlots Cuts{{}, 1};
};

FirefoxWriter::FirefoxWriter(const View &Samples,
                             std::span<const EventId> Events)
    : Code(Samples, Events), Samples(Samples), Data(Samples.profile()) {
  constexpr size_t MostPieces = 500'000;
  chooseEvents(Events);
  findTracks();
  Cuts = TimeSlots::atMost(
      std::clamp<size_t>(MostPieces / (Tracks.size() + 1), 20, 1000),
      recordedTimes(Data), SampleInterval);
}

/// Time makes the best samples, and a tracepoint the worst.
void FirefoxWriter::chooseEvents(std::span<const EventId> Events) {
  int Best = 0;
  for (const EventId Which : Events) {
    const Event &Counted = Data.Events[Which];
    if (Counted.Measured != TimeMeasure::None && Data.Events.size() > 1) {
      Waits = Which;
      continue;
    }
    const int Rank = Counted.timeOf(0, 0) ? 3 : isTracepoint(Counted) ? 1 : 2;
    if (Rank > Best) {
      Sampled = Which;
      Best = Rank;
    }
  }
  if (Waits && Best == 1)
    Sampled = {};
  if (!Sampled)
    return;
  const Event &Counted = Data.Events[Sampled];
  IsMeasure = Counted.Measured != TimeMeasure::None;
  IsOfTime = Counted.timeOf(0, 0).has_value();
  if (Counted.SampleInterval != 0)
    SampleInterval = Counted.SampleInterval;
}

void FirefoxWriter::findTracks() {
  const auto KeyOf = [&](const SampleContext &Context) {
    const Thread &Task = Data.Threads[Context.Thread];
    return std::tuple(Context.Input ? Context.Input.Index : 0, Task.Pid,
                      Task.Tid);
  };
  std::map<std::tuple<uint32_t, int32_t, int32_t>, Track> ByTask;
  std::vector<Track *> OfContext;
  OfContext.reserve(Data.Contexts.size());
  for (const SampleContext &Context : Data.Contexts)
    OfContext.push_back(&ByTask[KeyOf(Context)]);
  for (const auto [Number, Listed] : llvm::enumerate(Data.Listing))
    if (Code.nodeOf(Listed.Row) != NoIndex)
      OfContext[Data.Samples[Listed.Row].Context.Index]->Listed.push_back(
          Number);
  for (auto &[Key, Own] : ByTask)
    if (!Own.Listed.empty())
      Tracks.push_back(
          {&Data.Threads[contextOf(Data.Listing[Own.Listed.back()]).Thread],
           std::get<0>(Key), std::move(Own.Listed)});
}

/// A measure's span weighs its milliseconds. Among recorded samples, a wait
/// counts as the samples that a clock on the wall would have taken of it.
void FirefoxWriter::addSpan(const TimedSample &Span, uint64_t &Ran,
                            std::vector<Sample> &Into) const {
  const bool IsRunning = contextOf(Span).State == TaskState::Running;
  const uint64_t Last = Cuts.slotOf(Span.end());
  for (uint64_t Slot = Cuts.slotOf(Span.Time), Start = Span.Time, End = 0;
       Start < Span.end(); ++Slot, Start = End) {
    End = Slot == Last ? Span.end() : Cuts[Slot].End;
    if (IsMeasure)
      Into.push_back({Start, Span.Row,
                      milliseconds(Span.periodWithin({Start, End})),
                      std::exchange(Ran, IsRunning ? End - Start : 0)});
    else if (const uint64_t Ticks =
                 End / SampleInterval - Start / SampleInterval)
      Into.push_back({End - End % SampleInterval, Span.Row, double(Ticks), 0});
  }
}

void FirefoxWriter::writeSamples(JsonWriter &Json, const Track &Own,
                                 FirefoxTables &Tables) const {
  std::vector<Sample> All;
  All.reserve(Own.Listed.size());
  uint64_t Ran = 0;
  for (const uint32_t Number : Own.Listed) {
    const TimedSample Next(Data, Data.Listing[Number]);
    const EventId Which = contextOf(Next).Event;
    const Event &Counted = Data.Events[Which];
    if (Which == Sampled && !IsMeasure)
      All.push_back({Next.Time, Next.Row,
                     Counted.WeighedBy.empty() ? 1 : double(Next.Period),
                     Counted.timeOf(1, Next.Period).value_or(0)});
    else if (Which == Sampled || (Which == Waits && IsOfTime))
      addSpan(Next, Ran, All);
  }
  if (!std::ranges::is_sorted(All, {}, &Sample::Time))
    std::ranges::stable_sort(All, {}, &Sample::Time);

  Columns Table(Json, "samples", All);
  Table
      .add("stack",
           [&](const Sample &Next) { return Tables.stackOf(Next.Row); })
      .add("time", [](const Sample &Next) { return milliseconds(Next.Time); });
  if (IsOfTime)
    Table.add("threadCPUDelta",
              [](const Sample &Next) { return (Next.Ran + 500) / 1000; });
  if (llvm::all_of(All, [](const Sample &Next) { return Next.Weight == 1; }))
    Json.key("weight").null();
  else
    Table.add("weight", &Sample::Weight);
  Json.member("weightType", IsMeasure ? "tracing-ms" : "samples");
}

std::string FirefoxWriter::markerText(const SampleContext &Context) const {
  if (Context.Payload)
    return Data.Payloads[Context.Payload].Text;
  if (Context.Waker)
    return "woken by " + Data.Threads[Context.Waker].Comm;
  return Context.Woken == WakeCause::Interrupt ? "woken by an interrupt" : "";
}

void FirefoxWriter::writeMarkers(JsonWriter &Json, const Track &Own,
                                 FirefoxTables &Tables) const {
  std::vector<TimedSample> All;
  for (const uint32_t Number : Own.Listed) {
    const TimedSample Next(Data, Data.Listing[Number]);
    const SampleContext &Context = contextOf(Next);
    if (Next.Length != 0
            ? Context.State != TaskState::Running &&
                  Next.Length >= ShortestMarkedWait
            : Context.Event != Sampled || isTracepoint(Data.Events[Sampled]))
      All.push_back(Next);
  }
  Columns Table(Json, "markers", All);
  Table
      .add("name",
           [&](const TimedSample &Next) {
             const SampleContext &Context = contextOf(Next);
             return Next.Length != 0
                        ? Tables.string(TaskStateNames[size_t(Context.State)])
                        : Tables.string(Data.Events[Context.Event].Name);
           })
      .add("startTime",
           [](const TimedSample &Next) { return milliseconds(Next.Time); })
      .add("endTime",
           [](const TimedSample &Next) { return milliseconds(Next.end()); })
      // An instant, or an interval.
      .add("phase",
           [](const TimedSample &Next) { return Next.Length == 0 ? 0 : 1; })
      .add("category", [](const TimedSample &Next) {
        return int(Next.Length == 0 ? CodeKind::Unknown : CodeKind::Wait);
      });
  Json.key("data").beginArray();
  for (const TimedSample &Next : All)
    Json.object([&] {
      Json.member("type", "perf").member("text", markerText(contextOf(Next)));
      if (const std::optional<uint32_t> Stack = Tables.stackOf(Next.Row))
        Json.key("cause").beginObject().member("stack", *Stack).endObject();
    });
  Json.endArray();
}

void FirefoxWriter::writeThread(JsonWriter &Json, const Track &Own,
                                FirefoxTables &Tables) const {
  const Thread &Task = *Own.Task;
  const std::string Suffix =
      Own.Input == 0 ? "" : "." + std::to_string(Own.Input);
  Json.beginObject().member("name", Task.LastComm);
  Json.member("processName", Task.ProcessComm).member("processType", "default");
  Json.member("isMainThread", Task.Pid == Task.Tid);
  Json.member("pid", std::to_string(Task.Pid) + Suffix);
  if (Suffix.empty())
    Json.member("tid", Task.Tid);
  else
    Json.member("tid", std::to_string(Task.Tid) + Suffix);
  // A thread's last samples come after its exit, and its number can be used
  // again.
  const ListedSample &First = Data.Listing[Own.Listed.front()];
  const uint64_t Origin = Data.Inputs[Own.Input].Time.Start;
  const auto Offset = [&](uint64_t Time) {
    return Time - std::min(Time, Origin);
  };
  const double Start = milliseconds(std::min(
      Offset(Data.Threads[contextOf(First).Thread].ForkedAt), First.Time));
  std::optional<double> End;
  if (Task.ExitedAt != 0)
    End = milliseconds(
        std::max(Offset(Task.ExitedAt), Data.Listing[Own.Listed.back()].Time));
  const bool IsMain = Task.Pid == Task.Tid;
  Json.member("registerTime", Start).member("unregisterTime", End);
  Json.member("processStartupTime", IsMain ? Start : 0);
  Json.member("processShutdownTime", IsMain ? End : std::nullopt);
  Json.key("pausedRanges").raw("[]");
  writeSamples(Json, Own, Tables);
  writeMarkers(Json, Own, Tables);
  Tables.write(Json);
  Json.endObject();
}

void FirefoxWriter::writeMeta(JsonWriter &Json,
                              const std::string &Filters) const {
  const Intervals Times = recordedTimes(Data);
  const RecordingInfo &First = Data.Inputs.front();
  Json.member("version", GeckoVersion);
  Json.member("preprocessedProfileVersion", ProcessedVersion);
  Json.member("product", exportTitle(Data))
      .member("importedFrom", "Linux perf");
  Json.member("interval", milliseconds(SampleInterval));
  Json.member("startTime", double(First.Time.Date) / 1000);
  Json.member("profilingStartTime",
              milliseconds(Times.empty() ? 0 : Times.front().Start));
  // The end is not part of the range, so it lies after the last sample.
  Json.member(
      "profilingEndTime",
      milliseconds((Times.empty() ? 0 : Times.back().End) + SampleInterval));
  Json.member("oscpu", "Linux " + std::string(First.describe("os release")));
  Json.member("processType", 0).member("stackwalk", 1);
  for (const char *Flag :
       {"symbolicated", "symbolicationNotSupported", "usesOnlyOneStackType",
        "sourceCodeIsNotOnSearchfox"})
    Json.member(Flag, true);
  Json.key("sampleUnits")
      .raw(R"({"time":"ms","eventDelay":"ms","threadCPUDelta":"µs"})");
  Json.key("categories").objectLines(0, Categories, [&](const auto &Category) {
    Json.member("name", Category.first).member("color", Category.second);
    Json.key("subcategories").raw(R"(["Other"])");
  });
  Json.key("markerSchema")
      .raw(
          R"([{"name":"perf","display":["marker-chart","marker-table"],)"
          R"("chartLabel":"{marker.data.text}","tableLabel":"{marker.data.text}",)"
          R"("fields":[{"key":"text","label":"Details","format":"string",)"
          R"("searchable":true}]}])");

  std::vector<std::pair<std::string_view, std::string>> Facts;
  if (Sampled) {
    Facts.emplace_back("Event", Data.Events[Sampled].measure());
    for (Caveat &Next : findCaveats(Samples, Sampled, Filters))
      Facts.emplace_back("Note", std::move(Next.Text));
  }
  Json.key("extra").beginArray().beginObject().member("label", "Recording");
  Json.key("entries").objectLines(0, Facts, [&](const auto &Fact) {
    Json.member("label", Fact.first).member("format", "string");
    Json.member("value", Fact.second);
  });
  Json.endObject().endArray();
}

} // namespace

llvm::Error askForFirefox(const FilterSettings &Filters, const Profile &Headers,
                          std::span<const EventId> Events, Query &Wanted) {
  askForStacks(Filters, Wanted);
  Wanted.Listing = Wanted.ByInput = Wanted.ByState = Wanted.ByWaker = true;
  Wanted.WaitsToo =
      Filters.Event.empty() && Wanted.Events.empty() && Filters.WeighBy.empty();
  Wanted.Payloads.Text |= anyHolds(Headers, Events, Recorded::Payloads);
  return requireTimeline(Headers, Events, "--format=firefox");
}

void writeFirefox(llvm::raw_ostream &Out, const View &Samples,
                  std::span<const EventId> Events, const std::string &Filters,
                  Timings &Timers) {
  std::optional<Timings::Scope> Pass(std::in_place, Timers, "project");
  const FirefoxWriter Writer(Samples, Events);
  Pass.emplace(Timers, "render");
  std::string Head;
  JsonWriter Json(Head);
  Json.beginObject().key("meta").object(
      [&] { Writer.writeMeta(Json, Filters); });
  Writer.Code.writeLibraries(Json.lineBreak().key("libs"));
  Json.lineBreak().key("threads").beginArray();
  Out << Head;

  std::vector<std::unique_ptr<FirefoxTables>> Tables(Samples.threads().count());
  writeInOrder(
      Out, Samples.threads(), Writer.Tracks.size(),
      [&](size_t Number, unsigned Worker, std::string &Text) {
        if (!Tables[Worker])
          Tables[Worker] = std::make_unique<FirefoxTables>(Writer.Code);
        JsonWriter Own(Text += Number == 0 ? "\n" : ",\n");
        Writer.writeThread(Own, Writer.Tracks[Number], *Tables[Worker]);
      });
  Out << "]}\n";
}

} // namespace llperf
