// What every tool shares: the common options, diagnostics, output and exit.
//
//   int main(int Argc, char **Argv) {
//     Tool Self("perf-thing", "Shows a thing.", "[OPTION]...");
//     Self.commandLine().flag("-n,--number", Number, "Show numbers");
//     Self.parse(Argc, Argv);
//     auto Opened = Self.check(open(Path, Self.search(), Self.runtime()));
//     Self.out() << ...;
//     Self.finish();
//   }
#pragma once

#include "Common/CommandLine.h"
#include "Common/Output.h"
#include "Common/ProgressLine.h"
#include "Common/Signals.h"
#include "Object/SearchOptions.h"
#include "Support/Demangle.h"
#include "Support/Diagnostics.h"
#include "Support/Runtime.h"
#include "Support/Timings.h"

#include <string>
#include <vector>

namespace llperf {

enum class ExitStatus : uint8_t { Done, Failed, Usage, GateTripped };

class Tool final : private SignalListener {
public:
  /// Usage is what follows the name on the usage line of --help.
  Tool(const std::string &Name, const std::string &Summary,
       const std::string &Usage);

  /// Add the tool's own options before parse. A short name that the tool takes
  /// here is dropped from the common option that would have had it.
  CommandLine &commandLine() { return Options; }
  /// Adds --[no-]demangle and --full-names, which decide nameStyle.
  void addNameOptions();

  /// Adds --no-pager and perf's --stdio-color, and pages long text by default.
  void offerPager() { OffersPager = true; }

  /// For a tool whose -o can name a folder that it writes to itself. Test is
  /// asked once the options are read.
  void outputIsFolderIf(std::function<bool()> Test) {
    OutputIsFolder = std::move(Test);
  }

  /// Adds the common options and reads the arguments. Ends the process after
  /// --help, --version or wrong usage.
  void parse(int Argc, char **Argv);
  void parse(const std::vector<std::string> &Words);

  const Runtime &runtime() const { return Run; }
  SearchOptions &search() { return Search; }
  NameStyle nameStyle() const;
  /// -q, which also silences warnings and progress.
  bool quiet() const { return Quiet; }
  /// How many times -v was given.
  unsigned verbosity() const { return Verbosity; }
  /// Whether out() should be coloured.
  bool color() const { return useColor(Out.is_displayed()); }

  /// Buffered. A failed write ends the process, quietly for a closed pipe.
  Output &out() { return Out; }
  /// The value of -o, or empty.
  const std::string &outputPath() const { return OutputPath; }

  /// Ends the process if -o would replace this input.
  void protect(const std::string &Path);

  /// Prints a warning, once.
  void warn(const std::string &Message, const char *Kind = "other") {
    Diags.warn(Message, Kind);
  }
  /// Prints advice, where nothing is wrong.
  void note(const std::string &Message) {
    if (!Quiet)
      print(Severity::Note, Message);
  }
  /// From now on warnings are only kept, for a tool that shows them itself.
  void holdWarnings() { HoldsWarnings = true; }
  /// For a tool that takes over the terminal. There is no more progress line,
  /// and Restore is called before any error or end, so it must be safe in a
  /// signal handler.
  void takeTerminal(void (*Restore)());
  /// Prints an error and goes on: the output is kept, and Ending is the exit
  /// status. Call it before printing, so that a closed pipe cannot hide it.
  void report(ExitStatus Ending, const std::string &Message);

  [[noreturn]] void fail(const std::string &Message);
  [[noreturn]] void failUsage(const std::string &Message);

  /// Ends the process with status 1 on an error.
  void check(llvm::Error Result);
  template <typename T> T check(llvm::Expected<T> Result) {
    check(Result.takeError());
    return std::forward<T>(*Result);
  }
  /// Likewise with status 2.
  void checkUsage(llvm::Error Result);
  template <typename T> T checkUsage(llvm::Expected<T> Result) {
    checkUsage(Result.takeError());
    return std::forward<T>(*Result);
  }

  /// Completes the output and ends the process without destroying what main
  /// holds, which the kernel frees faster.
  [[noreturn]] void finish();

private:
  enum class When : uint8_t { Auto, Always, Never };
  enum class Severity : uint8_t { Note, Warning, Error };

  void addSearchOptions();
  void addGeneralOptions();
  void completeSearch();
  void findDebugFolders();
  void openOutput(const std::vector<std::string> &Words);
  bool useColor(bool OnTerminal) const;
  const char *label(Severity Kind) const;
  std::string diagnostic(Severity Kind, const std::string &Message) const;
  void print(Severity Kind, const std::string &Message);
  void onFatalSignal() override;
  void onInputInterrupted() override;
  void onFileCutShort(const std::string &Path) override;
  void onWriteFailure(std::error_code Cause);
  [[noreturn]] void onExhaustion(const char *Cause);
  [[noreturn]] void exitAtOnce();
  [[noreturn]] void exit();

  std::string Name;
  CommandLine Options;
  Diagnostics Diags;
  Timings Timers;
  ProgressLine Progress;
  ThreadPool Pool;
  Runtime Run;
  SearchOptions Search;
  Output Out;
  std::string OutputPath;
  std::function<bool()> OutputIsFolder = [] { return false; };
  /// Made beforehand, since a signal handler cannot allocate.
  std::string InterruptWarning;
  /// Whether a search has found the file that -o would replace.
  std::atomic<bool> OutputWasRead = false;
  ExitStatus Status = ExitStatus::Done;
  When Color = When::Auto;
  unsigned Jobs = 0, Verbosity = 0;
  bool Quiet = false, HoldsWarnings = false;
  bool OffersPager = false, UsesPager = true;
  /// The messages that came while the pager had the terminal.
  std::string AfterPager;
  void (*RestoreTerminal)() = [] {};
  bool ShowTimings = false;
  bool Demangle = true;
  bool FullNames = false;
};

} // namespace llperf
