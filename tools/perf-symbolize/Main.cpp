// Turns addresses into functions and lines. Under the name llvm-symbolizer or
// addr2line, it stands in for that tool.
#include "perf-symbolize/Options.h"

#include "Requests/LogFilter.h"
#include "Requests/MarkupFilter.h"
#include "Requests/Responder.h"
#include "Requests/SymbolLookup.h"
#include "Support/Lines.h"
#include "Support/Text.h"
#include "Symbolize/MakeIndex.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <fcntl.h>
#include <malloc.h>
#include <set>
#include <unistd.h>

using namespace llperf;
using namespace llperf::requests;

/// Warnings are remembered so that each appears once, which endless input must
/// not turn into endless memory.
static Targets::Handler limitedWarnings(Tool &Self) {
  return [&Self,
          Seen = std::set<std::string>()](const std::string &Message) mutable {
    constexpr size_t MostWarnings = 50;
    if (Seen.size() < MostWarnings)
      Seen.insert(Message);
    Self.warn(Seen.contains(Message) ? Message
                                     : "further warnings are not shown");
  };
}

/// Once glibc has freed a large block, it serves such blocks from its heap,
/// which the aligned ones of each batch would then fragment without end.
static void keepLargeBlocksOutOfHeap() {
#ifdef __GLIBC__
  ::mallopt(M_MMAP_THRESHOLD, 2 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

/// Path may be `-`.
static void forEachBatch(Tool &Self, const std::string &Path,
                         llvm::function_ref<void(LineBatch)> Handle) {
  int Input = Path == "-" ? ::dup(STDIN_FILENO)
                          : ::open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  auto HandleBatch = [&](LineBatch Next) {
    Handle(Next);
    return llvm::Error::success();
  };
  if (llvm::Error Failure =
          Input < 0 ? llvm::errorCodeToError(llvm::errnoAsErrorCode())
                    : readLines(Input, Batching::AllThatWaits, HandleBatch))
    Self.fail("cannot read " + (Path == "-" ? "the input" : Path) + ": " +
              llvm::toString(std::move(Failure)));
  ::close(Input);
}

static void filterLogs(Tool &Self, const SymbolizeOptions &Chosen,
                       Targets &Modules) {
  Targets::Handler Warn = limitedWarnings(Self);
  const Workers Threads = Self.runtime().Threads;
  for (const std::string &Path : Chosen.Arguments.empty()
                                     ? std::vector<std::string>{"-"}
                                     : Chosen.Arguments) {
    MarkupFilter Markup(Modules, Chosen.Output, Self.color(), Threads,
                        std::ref(Warn));
    forEachBatch(Self, Path, [&](LineBatch Next) {
      Self.out() << Next.Overflow;
      warnOfUtf16(Next.Lines, Warn);
      if (Chosen.Does == Task::FilterMarkup)
        Markup.filter(Next.Lines, Self.out());
      else
        filterLog(Next.Lines, Modules, Chosen.Output, Threads, Warn,
                  Self.out());
    });
    Markup.finish(Self.out());
  }
}

/// One bad file does not stop the others.
static void makeIndexes(Tool &Self, const SymbolizeOptions &Chosen) {
  const auto Make = [&](std::span<const std::string> Paths, const BuildId &Id) {
    SearchOptions Search = Self.search();
    llvm::append_range(Search.Binaries, Paths.subspan(1));
    if (llvm::Expected<std::string> Made =
            makeIndex(Paths[0], Id, Search, Self.runtime()))
      Self.out() << terminalSafe(*Made) << '\n';
    else
      Self.report(ExitStatus::Failed, llvm::toString(Made.takeError()));
  };
  if (Chosen.Target.namesFile())
    Make({&Chosen.Target.Object, 1}, Chosen.Target.Id);
  for (const std::vector<std::string> &Paths : groupByBuildId(Chosen.Arguments))
    Make(Paths, {});
}

/// Only to a person, and only where reading the DWARF was most of the wait.
static void suggestIndex(Tool &Self, const SymbolizeOptions &Chosen,
                         Targets &Modules) {
  constexpr double LongWait = 0.3;
  const auto IsSlowLookup = [](const Timings::Pass &Done) {
    return Done.Name == "look up" && Done.Seconds > LongWait;
  };
  if (!Self.out().is_displayed() || !::isatty(STDERR_FILENO) ||
      Chosen.Output.Rules != Dialect::Native || Chosen.Target.Object.empty() ||
      Self.search().Reader == DwarfReader::Llvm ||
      llvm::none_of(Self.runtime().Timers.passes(), IsSlowLookup))
    return;
  Module *Given = Modules.given().Opened.get();
  if (!Given || !Given->debugFile() || Given->isIndexed() ||
      Given->debugFile()->buildId().empty())
    return;
  std::string Command = "perf-symbolize --make-index ";
  llvm::raw_string_ostream Words(Command);
  llvm::sys::printArg(Words, Chosen.Target.Object, /*Quote=*/false);
  Self.note("later runs will be faster after `" + Command + "`");
}

static void lookUpNames(Tool &Self, const SymbolizeOptions &Chosen,
                        Targets &Modules) {
  Targets::Handler Warn = limitedWarnings(Self);
  auto LookUp = [&](const auto &Patterns) {
    const Target &In = Modules.given();
    if (!In.Opened)
      Self.fail(In.Error);
    for (std::string_view Pattern : Patterns) {
      if (const char *Why = whyUnreadable(Pattern)) {
        Warn(std::string("cannot read a name: ") + Why);
        continue;
      }
      std::string Lines = lookUpSymbols(*In.Opened, Pattern, Chosen.Output,
                                        Self.runtime().Threads);
      if (Lines.empty())
        Warn("no symbol in " + In.Name + " matches '" + std::string(Pattern) +
             "'");
      Self.out() << Lines;
    }
    Self.out().flush();
    Modules.endBatch();
  };
  if (Chosen.Arguments.empty())
    forEachBatch(Self, "-",
                 [&](LineBatch Next) { LookUp(contentLines(Next.Lines)); });
  else
    LookUp(Chosen.Arguments);
}

static void answerRequests(Tool &Self, const SymbolizeOptions &Chosen,
                           Targets &Modules) {
  Format How = Chosen.Output;
  Targets::Handler Complain = limitedWarnings(Self);
  if (How.Rules == Dialect::LlvmSymbolizer)
    Complain = [&](const std::string &Message) {
      Self.report(ExitStatus::Done, Message);
    };
  if (How.Rules == Dialect::Addr2line)
    if (ImagePtr Image = Modules.given().Opened->files().primary())
      How.AddressSize = Image->addressSize();

  // Answers come in chunks that need no second copy.
  Self.out().SetUnbuffered();
  Responder Answers(Modules, How, Chosen.Hex, Self.runtime(), Complain);
  if (Chosen.Arguments.empty())
    forEachBatch(Self, "-", [&](LineBatch Next) {
      Answers.answerLines(Next.Lines, Self.out());
    });
  else
    Answers.answerArguments(Chosen.Arguments, Self.out());
  suggestIndex(Self, Chosen, Modules);
}

int main(int Argc, char **Argv) {
  keepLargeBlocksOutOfHeap();
  llvm::StringRef Program =
      Argc > 0 ? llvm::sys::path::filename(Argv[0]) : "perf-symbolize";
  Tool Self(Program.str(),
            "Turns addresses into functions, files and lines. Reads requests "
            "from its\narguments or from standard input, and answers each in "
            "order.",
            "[OPTION]... [REQUEST]...");
  SymbolizeOptions Chosen = parseOptions(Self, Program, Argc, Argv);
  Self.protect(Chosen.Target.Object);
  Self.protect(Chosen.Target.MapsPath);
  if (Chosen.Does == Task::MakeIndex) {
    makeIndexes(Self, Chosen);
    Self.finish();
  }
  // A filtered log holds all that the log did.
  if (Chosen.Does != Task::Filter && Chosen.Arguments.empty())
    Self.protect("-");
  Targets Modules(Chosen.Target, Self.search(), limitedWarnings(Self));
  {
    Timings::Scope Pass(Self.runtime().Timers, "open");
    Self.check(Modules.checkGiven());
  }
  if (Chosen.Does == Task::Answer)
    answerRequests(Self, Chosen, Modules);
  else if (Chosen.Does == Task::LookUp)
    lookUpNames(Self, Chosen, Modules);
  else
    filterLogs(Self, Chosen, Modules);
  Self.finish();
}
