#include "Common/ProfileOptions.h"

#include "Common/Heap.h"
#include "Common/Selection.h"
#include "Keys/Events.h"
#include "View/RecordedKeys.h"
#include "View/Spelling.h"
#include "View/StackAdvice.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <poll.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {
namespace {

bool isPipeOnStandardInput(const std::string &Path) {
  struct stat Input{};
  return ::fstat(STDIN_FILENO, &Input) == 0 && S_ISFIFO(Input.st_mode) &&
         (Path == "-" || fs::equivalent(Path, "/dev/stdin"));
}

/// Waits until the pipe's writer either writes or closes it.
bool isStandardInputAFullPipe() {
  if (!isPipeOnStandardInput("-"))
    return false;
  pollfd Waiting{STDIN_FILENO, POLLIN, 0};
  return llvm::sys::RetryAfterSignal(-1, ::poll, &Waiting, 1, -1) > 0 &&
         (Waiting.revents & POLLIN) != 0;
}

std::string recordingFile(const std::string &Path) {
  return fs::is_directory(Path) ? Path + "/data" : Path;
}

bool namesRecording(const std::string &Word) {
  const std::string Path = recordingFile(Word);
  if (!fs::is_regular_file(Path))
    return llvm::StringRef(Word).ends_with(".data");
  return startsAsRecording(Path);
}

/// Symbols have dots and slashes too: `parse.cold`, `net/http.Serve`.
bool couldBeInput(llvm::StringRef Word) {
  return Word == "-" || fs::exists(Word) || Word.starts_with("/") ||
         fs::is_directory(llvm::sys::path::parent_path(Word)) ||
         Word.ends_with(".data") || Word.contains(".data.") ||
         Word.ends_with(".profile") || Word.ends_with(".zst");
}

/// If no name in Wanted is among Known: a clause that says so, and lists those.
std::string describeMiss(const char *Option,
                         const std::vector<std::string> &Wanted,
                         const std::set<std::string> &Known,
                         const std::set<std::string> &AlsoMatching = {}) {
  constexpr size_t MostListed = 20;
  if (Wanted.empty() || llvm::any_of(Wanted, [&](const std::string &Name) {
        return Known.contains(Name) || AlsoMatching.contains(Name);
      }))
    return "";
  std::vector<std::string> Listed(Known.begin(), Known.end());
  std::stable_partition(Listed.begin(), Listed.end(),
                        [&](llvm::StringRef Name) {
                          return Name.contains_insensitive(Wanted.front());
                        });
  if (Listed.size() > MostListed) {
    Listed.resize(MostListed);
    Listed.emplace_back("...");
  }
  return std::string("; ") + Option + " matches none of " +
         llvm::join(Listed, ", ");
}

std::string describeMisses(const FilterSettings &Filters, const Profile &Data) {
  std::set<std::string> Comms, Objects, Paths;
  for (const Thread &Task : Data.Threads)
    Comms.insert(Task.Comm);
  for (const MappedObject &Object : Data.Objects) {
    Objects.insert(Object.Name);
    for (const std::string_view Other : Object.names())
      Paths.emplace(Other);
  }
  const std::string ForTests =
      Filters.Tests.empty() ? ""
                            : "; `perf-hist -s " + Filters.Tests.front().Word +
                                  "` lists the values for --where";
  return ForTests + describeMiss("--comms", Filters.Comms, Comms) +
         describeMiss("--dsos", Filters.Objects, Objects, Paths);
}

template <typename T>
CommandLine::Handler parsedInto(T &Target,
                                llvm::Error (*Parse)(llvm::StringRef, T &)) {
  return [&Target, Parse](const std::string &Value) {
    return Parse(Value, Target);
  };
}

} // namespace

CommandLine::Handler patternInto(std::string &Target) {
  return [&Target](const std::string &Value) {
    Target = Value;
    return checkPattern(Value);
  };
}

ProfileOptions::ProfileOptions(Tool &Self) : Self(Self) {
  prepareHeapForProfiles();
  addInputs();
  addMeasures();
  addFilters();
  Self.offerPager();
}

void ProfileOptions::addInputs() {
  CommandLine &Line = Self.commandLine();
  Line.group("Input");
  Line.multiValue("-i,--input", "FILE", Inputs,
                  "Recordings to read and merge; - is standard input (default: "
                  "a pipe on standard input, else perf.data)");
  Line.negatable("--inline", Filters.Inlines,
                 "Show inlined functions in call chains (default: yes)");
  Line.option(
      "--max-stack", "N",
      [this](llvm::StringRef Value) {
        const bool IsBad = Value.trim().getAsInteger(10, Selection.MaxStack) ||
                           Selection.MaxStack == 0;
        return IsBad ? makeError("'" + Value + "' is not a positive number")
                     : llvm::Error::success();
      },
      "Keep only the innermost N addresses of each stack (default: " +
          std::to_string(Selection.MaxStack) + ")");
  Line.option("--weight", "FIELD", Filters.WeighBy,
              "Weigh samples by this field of a tracepoint, such as bytes_req; "
              "`weight` is a sample's latency");
  Line.flag(
      "--saved-names-only", Self.search().SavedNamesOnly,
      "Do not look for the names, lines and code that saved profiles lack");
  // For tests, which compare the quick ways of counting with the plain one.
  Line.flag("--count-plainly", Selection.CountsPlainly, "");
  Line.addedLater("--saved-names-only,--count-plainly");
  Line.ignored("-f,--force", "Accepted, as by perf; changes nothing");
  Line.ignored("--stdio", "Accepted, as by perf; changes nothing");
}

void ProfileOptions::addMeasures() {
  using enum TimeMeasure;
  CommandLine &Line = Self.commandLine();
  Line.group("Wall-clock time");
  Line.option(
      "--measure", "NAME",
      CommandLine::oneOf(Selection.Measure,
                         {{nameOf(Wall), Wall},
                          {nameOf(OffCpu), OffCpu},
                          {nameOf(Latency), Latency},
                          {nameOf(CriticalPath), CriticalPath}}),
      "Weigh stacks by time, in a recording made with --switch-events. wall: "
      "running or not; off-cpu: not running; latency: running, divided by the "
      "threads that ran; critical-path: one thread's time, with what it waited "
      "for");
  Line.flag("--latency", AsksForLatency, "As in perf: --measure=latency");
  Line.option(
      "--path-of", "TID",
      [this](llvm::StringRef Value) {
        return Value.trim().getAsInteger(10, Selection.PathOf.emplace())
                   ? makeError("'" + Value + "' is not the number of a thread")
                   : llvm::Error::success();
      },
      "Follow the critical path of this thread (default: the first of the "
      "recorded command)");
  Line.flag("--hide-idle", Filters.HideIdle,
            "Leave out waits for work, as in pthread_cond_wait, epoll_wait or "
            "accept, and threads that never ran");
  Line.addedLater("--measure,--latency,--path-of,--hide-idle");
}

/// --latency and --path-of each imply a measure.
void ProfileOptions::settleMeasure() {
  for (const auto &[IsGiven, Flag, Implied] :
       {std::tuple(AsksForLatency, "--latency", TimeMeasure::Latency),
        std::tuple(Selection.PathOf.has_value(), "--path-of",
                   TimeMeasure::CriticalPath)}) {
    if (!IsGiven)
      continue;
    if (Selection.Measure != TimeMeasure::None && Selection.Measure != Implied)
      Self.failUsage(std::string(Flag) + " does not go with --measure=" +
                     nameOf(Selection.Measure));
    Selection.Measure = Implied;
  }
}

void ProfileOptions::addFilters() {
  CommandLine &Line = Self.commandLine();
  Line.group("Filters");
  Line.option("--event", "NAME", Filters.Event, "Only this event");
  Line.option("-c,--comms", "LIST", parsedInto(Filters.Comms, parseNames),
              "Only these commands. A list has commas between its entries, or "
              "is file://PATH");
  Line.option("-d,--dsos", "LIST", parsedInto(Filters.Objects, parseNames),
              "Only these objects, by name or path");
  Line.option("-S,--symbols", "LIST", parsedInto(Filters.Symbols, parseNames),
              "Only these functions");
  Line.option("--symbol-filter", "TEXT", Filters.SymbolPart,
              "Only functions whose name holds this text");
  Line.option("--pid", "LIST", parsedInto(Filters.Pids, parseTaskIds),
              "Only these processes");
  Line.option("--tid", "LIST", parsedInto(Filters.Tids, parseTaskIds),
              "Only these threads");
  Line.option("-C,--cpu", "LIST", parsedInto(Selection.Cpus, parseCpus),
              "Only these CPUs, such as 0,2-3");
  Line.option(
      "--time", "RANGE",
      [this](const std::string &Value) {
        TimeSlices = Value;
        return parseTimes(Value, Selection.When);
      },
      "Only this time: +2,+3.5 in seconds from the recording's start, "
      "START,STOP on its own clock, 10%-20% or 10%/2");
  Line.option("--focus", "REGEX", patternInto(Filters.Focus),
              "Only stacks that hold a matching function");
  Line.option("--ignore", "REGEX", patternInto(Filters.Ignore),
              "No stacks that hold a matching function");
  Line.option(
      "--where", "TEST",
      [this](const std::string &Value) {
        return KeyTest::parse(Value).moveInto(Filters.Tests.emplace_back());
      },
      "Only samples whose field, data or origin passes this test, such as "
      "fd=1,2, "
      "'count>4096', variable=table or host=web7; repeatable");
  Line.flag("-U,--hide-unresolved", Filters.HideUnresolved,
            "Leave out samples and frames that have no name");
  Line.option("--hide-frames", "REGEX", patternInto(Filters.HideFrames),
              "Take matching functions out of stacks, and give their cost to "
              "their callers");
  Line.flag("--hide-system", Filters.HideSystem,
            "Likewise for the kernel, system libraries and headers, and "
            "language runtimes");
  Line.addedLater("--hide-frames,--hide-system");
}

void ProfileOptions::allowSymbolArgument() {
  Self.commandLine().positionals(Arguments);
}

std::string ProfileOptions::takeSymbolArgument() {
  // -i takes every word after it, but perf's users write `-i FILE SYMBOL`.
  if (Inputs.size() > 1 && !couldBeInput(Inputs.back())) {
    Arguments.push_back(Inputs.back());
    Inputs.pop_back();
  }
  const auto Recording = llvm::find_if(Arguments, namesRecording);
  if (Recording != Arguments.end())
    Self.failUsage("'" + *Recording +
                   "' names a recording, but a plain argument is a symbol; "
                   "use -i " +
                   *Recording);
  if (Arguments.size() > 1)
    Self.failUsage(
        "unexpected argument '" + Arguments[1] +
        "'; to select several symbols, use -S (in perf-annotate, -s)");
  return Arguments.empty() ? "" : Arguments.front();
}

FilterSettings ProfileOptions::filters() const {
  FilterSettings Settled = Filters;
  Settled.Names = Self.nameStyle();
  return Settled;
}

std::string ProfileOptions::commandFor(const std::string &Program,
                                       TimeMeasure Measure,
                                       const std::string &Event) const {
  if (llvm::is_contained(Inputs, "-"))
    return "";
  FilterSettings Chosen = Filters;
  Chosen.Event = Event;
  Query Counted = Selection;
  Counted.Measure = Measure;
  Counted.When = {};
  return spellCommand(Program, Inputs, Chosen, Counted);
}

void ProfileOptions::protect(const std::string &Input) {
  const std::string &Output = Self.outputPath();
  const bool IsPart =
      fs::equivalent(Input, llvm::sys::path::parent_path(Output)) &&
      llvm::sys::path::filename(Output).starts_with("data.") &&
      Self.out().replaces(Output);
  if (IsPart)
    Self.failUsage("-o " + Output +
                   " would overwrite the recording that is being read");
  if (!MayUpdateProfile)
    Self.protect(recordingFile(Input));
}

const std::vector<std::string> &ProfileOptions::chooseInputs() {
  if (llvm::count(Inputs, "-") > 1)
    Self.failUsage("--input: standard input can be read only once");
  if (!Inputs.empty())
    return Inputs;
  Inputs.emplace_back(isStandardInputAFullPipe() ? "-" : "perf.data");
  // Programs often start others with an empty pipe, but people seldom do.
  if (Inputs.front() != "-" && isPipeOnStandardInput("-") &&
      llvm::errs().is_displayed())
    Self.warn(
        "nothing came through the pipe, so perf.data is read in its place; "
        "`-i -` makes that an error");
  return Inputs;
}

std::unique_ptr<Session> ProfileOptions::open() {
  return open(chooseInputs(), Self.runtime());
}

std::unique_ptr<Session>
ProfileOptions::open(const std::vector<std::string> &Paths,
                     const Runtime &Run) {
  settleMeasure();
  for (const std::string &Path : Paths)
    protect(Path == "-" ? "/dev/stdin" : Path);
  setReadingPipedInput(llvm::any_of(Paths, isPipeOnStandardInput));
  std::unique_ptr<Session> Opened =
      Self.check(Session::open(Paths, Self.search(), Run, Selection.Measure));
  Opened->onInputRead([](const std::string &Path) {
    if (isPipeOnStandardInput(Path))
      setReadingPipedInput(false);
  });
  const Profile &Headers = Opened->profile();
  const std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  Self.check(findTestKeys(Filters.Tests, Headers, Events));
  if (Filters.HideSystem && !anyHolds(Headers, Events, Recorded::Stacks))
    Run.Diags.warn(describeLack(Headers, Recorded::Stacks,
                                "giving system code's cost to its callers"));
  return Opened;
}

ReportOptions ProfileOptions::settleKeys(const ReportOptions &Options,
                                         const Profile &Headers) {
  const std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  ReportOptions Settled =
      Self.checkUsage(withTraceKeys(Options, Headers, Events));
  Settled.Filters.Tests = Filters.Tests;
  Self.checkUsage(checkOptions(Settled));
  return Settled;
}

void ProfileOptions::warnOfUnreadFormats(const Profile &Headers,
                                         std::span<const EventId> Events) {
  for (const EventId Which : Events)
    if (!Headers.Events[Which].FormatProblem.empty()) {
      Self.warn(inputNames(Headers) + ": " +
                explainLack(Headers, Recorded::Payloads));
      return;
    }
}

void ProfileOptions::warnOfEmptyOutput(const Profile &Data) {
  const bool HasSamples = llvm::any_of(Data.Events, [](const Event &Counted) {
    return Counted.RecordedSamples != 0 ||
           Counted.Measured != TimeMeasure::None;
  });
  Self.warn(
      inputNames(Data) +
          (HasSamples ? ": the filters and limits leave nothing to show" +
                            describeMisses(Filters, Data)
           : isFromStore(Data)
               ? ": there are no samples, since the query selected no profile"
               : ": there are no samples; record for longer, or more "
                 "often with `perf record -F`"),
      "empty");
}

void ProfileOptions::warnOfCutStacks(const View &Samples,
                                     std::span<const EventId> Events) {
  llperf::warnOfCutStacks(Samples, Events,
                          Self.commandLine().given("--max-stack"),
                          Self.runtime().Diags);
}

} // namespace llperf
