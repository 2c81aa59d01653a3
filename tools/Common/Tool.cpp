#include "Common/Tool.h"

#include "Support/Parallel.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <unistd.h>

namespace llperf {

static llvm::StringRef environment(const char *Variable) {
  return std::getenv(Variable);
}

Tool::Tool(const std::string &Name, const std::string &Summary,
           const std::string &Usage)
    : Name(Name), Options(Name, Summary, Usage),
      Diags([this](const std::string &Message) {
        if (!Quiet)
          print("warning", "\033[1;35m", Message);
      }),
      Run{Diags, Timers, /*Threads=*/0},
      Out([this](std::error_code Cause) { onWriteFailure(Cause); }) {
  Search.Debuginfod = true;
}

void Tool::addNameOptions() {
  Options.group("Names");
  Options.negatable("--demangle", Demangle,
                    "Show C++ and Rust names as written (default: yes)");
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
  Options.option("--buildid-dir", "DIR", Search.BuildIdDir,
                 "perf's cache of binaries (default: ~/.debug)");
  Options.repeatable(
      "--debug-file-directory", "DIR", Search.DebugDirs,
      "A folder of debug files; repeatable (default: /usr/lib/debug)");
  Options.option("-k,--vmlinux", "FILE", Search.Vmlinux, "The kernel's image");
  Options.option("--kallsyms", "FILE", Search.Kallsyms,
                 "A copy of /proc/kallsyms");
  Options.negatable("--debuginfod", Search.Debuginfod,
                    "Ask the servers in DEBUGINFOD_URLS (default: yes)");
}

void Tool::addGeneralOptions() {
  auto PrintAndFinish = [this](const std::string &Text) {
    Out << Text;
    finish();
  };
  Options.group("General");
  Options.option("-o,--output", "FILE", OutputPath,
                 "Write to this file, whole or not at all");
  Options.option("-j,--jobs", "N", Run.Threads,
                 "Use this many threads (default: one for each core)");
  Options.attachedValue("--color", "WHEN", "always",
                        CommandLine::oneOf(Color, {{"auto", When::Auto},
                                                   {"always", When::Always},
                                                   {"never", When::Never}}),
                        "auto (the default), always or never");
  Options.flag("--no-color", [this] { Color = When::Never; }, "");
  Options.flag("-q,--quiet", Quiet, "Show no warnings or headings");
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
  Options.flag(
      "-h,--help", [this, PrintAndFinish] { PrintAndFinish(Options.help()); },
      "Show this help");
}

void Tool::completeSearch() {
  if (!Options.given("--buildid-dir")) {
    // perf sets this for the commands that it runs.
    Search.BuildIdDir = environment("PERF_BUILDID_DIR");
    if (Search.BuildIdDir.empty() && !environment("HOME").empty())
      Search.BuildIdDir = environment("HOME").str() + "/.debug";
  }
  if (Search.DebugDirs.empty()) {
    const char *Folders = std::getenv("LLPERF_DEBUG_FILE_DIRECTORY");
    for (llvm::StringRef Folder :
         llvm::split(Folders ? Folders : "/usr/lib/debug", ':'))
      if (!Folder.empty())
        Search.DebugDirs.push_back(Folder.str());
  }
  if (environment("DEBUGINFOD_URLS").trim().empty())
    Search.Debuginfod = false;
  for (const std::string *Path :
       {&Search.SymFs, &Search.Vmlinux, &Search.Kallsyms})
    if (!Path->empty() && ::access(Path->c_str(), R_OK) != 0)
      fail("cannot read " + *Path + ": " + llvm::errnoAsErrorCode().message());
}

void Tool::parse(int Argc, char **Argv) {
  parse({Argv + std::min(Argc, 1), Argv + Argc});
}

void Tool::parse(const std::vector<std::string> &Words) {
  constexpr unsigned MostThreads = 1024;
  addSearchOptions();
  addGeneralOptions();
  checkUsage(Options.parse(Words));
  if (Run.Threads > MostThreads)
    failUsage("--jobs: at most " + std::to_string(MostThreads) + " threads");
  if (Run.Threads == 0)
    Run.Threads = availableCores();
  completeSearch();
  if (!OutputPath.empty())
    check(Out.redirect(OutputPath));
  // Failed writes are handled where they happen.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool Tool::useColor(bool OnTerminal) const {
  if (Color != When::Auto)
    return Color == When::Always;
  return OnTerminal && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

void Tool::print(const char *Severity, const char *Color,
                 const std::string &Message) const {
  std::string Text = Name + ": ";
  if (useColor(llvm::errs().is_displayed()))
    Text.append(Color).append(Severity).append(":\033[0m");
  else
    Text.append(Severity).append(":");
  // Later lines are indented, so that a name cannot forge a diagnostic.
  const char *Indent = " ";
  for (llvm::StringRef Line : llvm::split(Message, '\n')) {
    Text.append(Indent).append(terminalSafe(Line)).append("\n");
    Indent = "  ";
  }
  llvm::errs() << Text;
  llvm::errs().clear_error();
}

void Tool::report(ExitStatus Ending, const std::string &Message) {
  print("error", "\033[1;31m", Message);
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

void Tool::finish() {
  Out.commit();
  if (ShowTimings)
    for (const Timings::Pass &Pass : Timers.passes())
      llvm::errs() << llvm::format("%s: timing: %8.3f s  %s\n", Name.c_str(),
                                   Pass.Seconds, Pass.Name.c_str());
  exit();
}

void Tool::exit() {
  Out.discard();
  std::exit(static_cast<int>(Status));
}

} // namespace llperf
