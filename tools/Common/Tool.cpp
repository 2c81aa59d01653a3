#include "Common/Tool.h"

#include "Common/Exhaustion.h"
#include "Common/PerfConfig.h"
#include "Common/Terminal.h"
#include "Object/GivenFiles.h"
#include "Support/Parallel.h"
#include "Support/Text.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace llperf {

static llvm::StringRef environment(const char *Variable) {
  return std::getenv(Variable);
}

static bool isDumbTerminal() { return environment("TERM") == "dumb"; }

/// Otherwise the first file to be opened would get a closed one's number, and
/// with it our warnings. Using these fails, as it would have.
static void fillClosedStandardDescriptors() {
  for (const int Number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(Number, F_GETFD) < 0)
      ::open("/dev/null", Number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

Tool::Tool(const std::string &Name, const std::string &Summary,
           const std::string &Usage)
    : Name(Name), Options(Name, Summary, Usage),
      Diags([this](const Diagnostic &Warning) {
        if (!Quiet && !HoldsWarnings)
          print(Severity::Warning, Warning.Text);
      }),
      Run{Diags, Timers},
      Out([this] { Progress.end(); },
          [this](std::error_code Cause) { onWriteFailure(Cause); }) {
  fillClosedStandardDescriptors();
  Search.Debuginfod = true;
  handleExhaustion([this](const char *Cause) { onExhaustion(Cause); });
}

void Tool::addNameOptions() {
  Options.group("Names");
  Options.negatable(
      "--demangle", Demangle,
      "Show C++, Rust, OCaml and Java names as written (default: yes)");
  Options.flag("--full-names", FullNames, "Show C++ names with parameters");
}

NameStyle Tool::nameStyle() const {
  if (!Demangle)
    return NameStyle::Mangled;
  return FullNames ? NameStyle::Full : NameStyle::Short;
}

void Tool::addSearchOptions() {
  Options.group("Finding binaries");
  Options.option("--symfs", "DIR", Search.SymFs,
                 "Look for files under this root");
  Options.repeatable(
      "--binary", "PATH", Search.Binaries,
      "A binary, a debug file or a folder of them, under any name; "
      "repeatable");
  Options.addedLater("--binary");
  Options.option("--buildid-dir", "DIR", Search.BuildIdDir,
                 "perf's cache of binaries (default: buildid.dir in perf's "
                 "configuration, or ~/.debug)");
  Options.repeatable(
      "--debug-file-directory", "DIR", Search.DebugDirs,
      "A folder of debug files; repeatable (default: /usr/lib/debug)");
  Options.option("-k,--vmlinux", "FILE", Search.Vmlinux, "The kernel's image");
  Options.option("--kallsyms", "FILE", Search.Kallsyms,
                 "A copy of /proc/kallsyms");
  Options.negatable("--debuginfod", Search.Debuginfod,
                    "Ask the servers in DEBUGINFOD_URLS (default: yes)");
  Options.option("--index-dir", "DIR", Search.IndexDir,
                 "The folder of perf-symbolize's indexes (default: "
                 "$XDG_CACHE_HOME/llperf, or ~/.cache/llperf)");
  Options.option(
      "--dwarf-reader", "READER",
      CommandLine::oneOf(Search.Reader, {{"fast", DwarfReader::Fast},
                                         {"llvm", DwarfReader::Llvm}}),
      "fast (the default), or llvm for LLVM's own, with no index");
  Options.addedLater("--index-dir,--dwarf-reader", 2);
}

void Tool::addGeneralOptions() {
  auto PrintAndFinish = [this](const std::string &Text) {
    Out << Text;
    finish();
  };
  Options.group("General");
  Options.option("-o,--output", "FILE", OutputPath,
                 "Write to this file, whole or not at all");
  Options.option("-j,--jobs", "N", Jobs,
                 "Use this many threads (default: one for each core)");
  const CommandLine::Handler ChooseColor = CommandLine::oneOf(
      Color,
      {{"auto", When::Auto}, {"always", When::Always}, {"never", When::Never}});
  Options.optionalWord("--color", "WHEN", "always", ChooseColor,
                       "auto (the default), always or never");
  if (OffersPager) {
    Options.optionalWord("--stdio-color", "WHEN", "always", ChooseColor, "");
    Options.flag(
        "--no-pager", [this] { UsesPager = false; },
        "Do not send long text through $PAGER");
    Options.addedLater("--stdio-color,--no-pager");
  }
  Options.flag("--no-color", [this] { Color = When::Never; }, "");
  Options.flag("-q,--quiet", Quiet, "Show no warnings, headings or progress");
  Options.flag("-v,--verbose", [this] { ++Verbosity; }, "Show more detail");
  Options.flag("--timings", ShowTimings,
               "Show the time of each pass on standard error");
  Options.flag(
      "--version",
      [this, PrintAndFinish] {
        PrintAndFinish(Name + " (llperf) " LLPERF_VERSION
                              ", built with LLVM " LLVM_VERSION_STRING "\n");
      },
      "Show the version");
  Options.attachedValue(
      "-h,--help", "FORM", "text",
      CommandLine::WordChoice{{"text", "man", "bash"},
                              [this, PrintAndFinish](size_t Form) {
                                constexpr std::array Forms = {
                                    helpText, manualPage, bashCompletion};
                                PrintAndFinish(Forms[Form](Options.helpPage()));
                              }},
      "Show this help: text (the default), man for a manual page, or bash for "
      "a completion script");
}

void Tool::findDebugFolders() {
  std::erase_if(Search.DebugDirs, [&](const std::string &Path) {
    const bool IsFile = llvm::sys::fs::is_regular_file(Path);
    if (IsFile)
      Search.Binaries.push_back(Path);
    return IsFile;
  });
  const bool AreGiven = !Search.DebugDirs.empty();
  for (const std::string &Folder : usualDebugDirs())
    if (llvm::none_of(Search.DebugDirs, [&](const std::string &Given) {
          return llvm::sys::fs::equivalent(Given, Folder);
        }))
      (AreGiven ? Search.DisplacedDebugDirs : Search.DebugDirs)
          .push_back(Folder);
}

void Tool::protect(const std::string &Path) {
  if (Out.replaces(Path == "-" ? "/dev/stdin" : Path))
    failUsage("-o " + OutputPath +
              " would overwrite a file that is being read");
}

void Tool::openOutput(const std::vector<std::string> &Words) {
  check(Out.redirect(OutputPath));
  if (!Out.replaces(OutputPath))
    return;
  // Any binary may be one that a recording or a request leads to.
  if (const auto Start = llvm::MemoryBuffer::getFileSlice(OutputPath, 4, 0);
      Start && (*Start)->getBuffer() == "\177ELF")
    failUsage("-o " + OutputPath + " would overwrite a binary");
  // One that is read through a pipe cannot be told from any other.
  if (startsAsRecording(OutputPath))
    failUsage("-o " + OutputPath +
              " would overwrite the recording of that name");
  protect(Search.Kallsyms);
  protect(Search.Vmlinux);
  for (const std::string &Path : Search.Binaries)
    protect(Path);
  // Options name lists as file://PATH.
  for (const std::string &Word : Words)
    for (llvm::StringRef Entry : llvm::split(Word, ','))
      protect(Entry.split("file://").second.trim().str());
  Search.OnRead = [this](const std::string &Path) {
    if (Out.replaces(Path))
      OutputWasRead = true;
  };
}

void Tool::completeSearch() {
  if (!Options.given("--buildid-dir")) {
    // perf sets this for the commands that it runs.
    Search.BuildIdDir = environment("PERF_BUILDID_DIR");
    if (Search.BuildIdDir.empty())
      Search.BuildIdDir = perfConfigValue("buildid.dir").value_or("");
    if (Search.BuildIdDir.empty() && !environment("HOME").empty())
      Search.BuildIdDir = environment("HOME").str() + "/.debug";
  }
  findDebugFolders();
  if (!Options.given("--index-dir"))
    Search.IndexDir = usualIndexDir();
  // debuginfod's client would have shown it.
  if (std::getenv("DEBUGINFOD_VERBOSE"))
    Search.OnServerLog = writeToStandardError;
  if (environment("DEBUGINFOD_URLS").trim().empty())
    Search.Debuginfod = false;
  for (const std::string *Path :
       {&Search.SymFs, &Search.Vmlinux, &Search.Kallsyms})
    if (!Path->empty() && ::access(Path->c_str(), R_OK) != 0)
      fail("cannot read " + *Path + ": " + llvm::errnoAsErrorCode().message());
  for (const std::string &Path : Search.Binaries)
    check(GivenFiles::check(Path));
}

void Tool::parse(int Argc, char **Argv) {
  parse({Argv + std::min(Argc, 1), Argv + Argc});
}

void Tool::parse(const std::vector<std::string> &Words) {
  constexpr unsigned MostThreads = 1024;
  addSearchOptions();
  addGeneralOptions();
  checkUsage(Options.parse(Words));
  if (Jobs > MostThreads)
    failUsage("--jobs: at most " + std::to_string(MostThreads) + " threads");
  Run.Threads = {Pool, Jobs == 0 ? availableCores() : Jobs};
  completeSearch();
  if (!Quiet)
    InterruptWarning =
        diagnostic(Severity::Warning, "interrupted; reading until the pipe "
                                      "closes (Ctrl-C again stops at once)");
  handleSignals(*this);
  if (!OutputPath.empty() && !OutputIsFolder())
    openOutput(Words);
  if (OffersPager && UsesPager && !isDumbTerminal())
    Out.pageIfLong();
  if (!Quiet && ::isatty(STDERR_FILENO) && !isDumbTerminal())
    Progress.start(terminalSafe(Name), Timers);
}

bool Tool::useColor(bool OnTerminal) const {
  if (Color != When::Auto)
    return Color == When::Always;
  return OnTerminal && environment("NO_COLOR").empty() && !isDumbTerminal();
}

const char *Tool::label(Severity Kind) const {
  // By severity.
  constexpr std::array Plain = {"note:", "warning:", "error:"};
  constexpr std::array Colored = {"\033[1mnote:\033[0m",
                                  "\033[1;35mwarning:\033[0m",
                                  "\033[1;31merror:\033[0m"};
  return (useColor(::isatty(STDERR_FILENO)) ? Colored : Plain)[size_t(Kind)];
}

std::string Tool::diagnostic(Severity Kind, const std::string &Message) const {
  std::string Text = Name + ": " + label(Kind);
  // Later lines are indented, so that a name cannot forge a diagnostic.
  const char *Indent = " ";
  for (llvm::StringRef Line : llvm::split(Message, '\n')) {
    Text.append(Indent).append(terminalSafe(Line)).append("\n");
    Indent = "  ";
  }
  return Text;
}

void Tool::print(Severity Kind, const std::string &Message) {
  RestoreTerminal();
  const auto Hidden = Progress.hide();
  if (Out.isPaged() && ::isatty(STDERR_FILENO))
    AfterPager += diagnostic(Kind, Message);
  else
    writeToStandardError(diagnostic(Kind, Message));
}

void Tool::takeTerminal(void (*Restore)()) {
  Progress.end();
  HoldsWarnings = true;
  RestoreTerminal = Restore;
}

void Tool::report(ExitStatus Ending, const std::string &Message) {
  print(Severity::Error, Message);
  Status = Ending;
}

void Tool::fail(const std::string &Message) {
  report(ExitStatus::Failed, Message);
  exit();
}

void Tool::failUsage(const std::string &Message) {
  report(ExitStatus::Usage, Message);
  exit();
}

void Tool::check(llvm::Error Result) {
  if (Result)
    fail(llvm::toString(std::move(Result)));
}

void Tool::checkUsage(llvm::Error Result) {
  if (Result)
    failUsage(llvm::toString(std::move(Result)));
}

void Tool::onWriteFailure(std::error_code Cause) {
  if (Cause == std::errc::broken_pipe)
    exit();
  fail("cannot write " + (OutputPath.empty() ? "the output" : OutputPath) +
       ": " + Cause.message());
}

void Tool::onFatalSignal() {
  RestoreTerminal();
  Out.discard();
  Progress.abandon();
  Out.endPaging();
}

void Tool::onInputInterrupted() {
  Progress.erase();
  writeToStandardError(InterruptWarning);
}

void Tool::onFileCutShort(const std::string &Path) {
  Progress.end();
  print(Severity::Error,
        Path + ": it was cut short or became unreadable while in use; run "
               "again once nothing is writing to it");
  exitAtOnce();
}

void Tool::onExhaustion(const char *Cause) {
  RestoreTerminal();
  Progress.abandon();
  const llvm::SmallString<512> Line(
      {Name, ": ", label(Severity::Error), " ", Cause, "\n"});
  writeToStandardError(Line.str());
  exitAtOnce();
}

void Tool::exitAtOnce() {
  Out.discard();
  Out.endPaging();
  writeToStandardError(AfterPager);
  // Other threads are still at work, so nothing may be destroyed.
  std::_Exit(static_cast<int>(ExitStatus::Failed));
}

void Tool::finish() {
  Progress.end();
  if (OutputWasRead)
    protect(OutputPath);
  Out.commit();
  if (ShowTimings)
    for (const Timings::Pass &Pass : Timers.passes())
      llvm::errs() << llvm::format("%s: timing: %8.3f s  %s\n", Name.c_str(),
                                   Pass.Seconds, Pass.Name.c_str());
  exit();
}

void Tool::exit() {
  Progress.end();
  Out.discard();
  Out.endPaging();
  writeToStandardError(AfterPager);
  std::exit(static_cast<int>(Status));
}

} // namespace llperf
