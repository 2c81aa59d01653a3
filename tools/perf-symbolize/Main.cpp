// Turns addresses into functions and lines. Under the name llvm-symbolizer or
// addr2line, it stands in for that tool.
#include "perf-symbolize/Options.h"

#include "Requests/LineReader.h"
#include "Requests/LogFilter.h"
#include "Requests/Responder.h"
#include "Requests/SymbolLookup.h"
#include "Support/Text.h"

#include "llvm/Support/Path.h"

#include <fcntl.h>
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

static void forEachBatch(Tool &Self, int Descriptor,
                         llvm::function_ref<void(LineReader::Batch)> Handle) {
  LineReader Reader(Descriptor);
  for (LineReader::Batch Next = Self.check(Reader.read()); !Next.Text.empty();
       Next = Self.check(Reader.read()))
    Handle(Next);
}

/// Of a line too long for a batch, only the start counts.
static void
forEachRequestBatch(Tool &Self,
                    llvm::function_ref<void(std::string_view)> Handle) {
  forEachBatch(Self, STDIN_FILENO, [&](LineReader::Batch Next) {
    if (Next.StartsMidLine)
      takeLine(Next.Text);
    Handle(Next.Text);
  });
}

static void filterLogs(Tool &Self, const SymbolizeOptions &Chosen,
                       Targets &Modules) {
  Targets::Handler Warn = limitedWarnings(Self);
  auto Filter = [&](LineReader::Batch Next) {
    filterLog(Next.Text, Modules, Chosen.Output, Self.runtime().Threads, Warn,
              Self.out());
  };
  if (Chosen.Arguments.empty())
    forEachBatch(Self, STDIN_FILENO, Filter);
  for (const std::string &Path : Chosen.Arguments) {
    int Log = Path == "-" ? ::dup(STDIN_FILENO)
                          : ::open(Path.c_str(), O_RDONLY | O_CLOEXEC);
    if (Log < 0)
      Self.fail("cannot read " + Path + ": " +
                llvm::errnoAsErrorCode().message());
    forEachBatch(Self, Log, Filter);
    ::close(Log);
  }
}

static void lookUpNames(Tool &Self, const SymbolizeOptions &Chosen,
                        Targets &Modules) {
  Targets::Handler Warn = limitedWarnings(Self);
  auto LookUp = [&](const auto &Patterns) {
    const Target &In = Modules.given();
    if (!In.Opened)
      Self.fail(In.Error);
    for (std::string_view Pattern : Patterns) {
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
    forEachRequestBatch(
        Self, [&](std::string_view Text) { LookUp(contentLines(Text)); });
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
    forEachRequestBatch(Self, [&](std::string_view Text) {
      Answers.answerLines(Text, Self.out());
    });
  else
    Answers.answerArguments(Chosen.Arguments, Self.out());
}

int main(int Argc, char **Argv) {
  llvm::StringRef Program =
      Argc > 0 ? llvm::sys::path::filename(Argv[0]) : "perf-symbolize";
  Tool Self(Program.str(),
            "Turns addresses into functions, files and lines. Reads requests "
            "from its\narguments or from standard input, and answers each in "
            "order.",
            "[OPTION]... [REQUEST]...");
  SymbolizeOptions Chosen = parseOptions(Self, Program, Argc, Argv);
  Targets Modules(Chosen.Target, Self.search(), limitedWarnings(Self));
  {
    Timings::Scope Pass(Self.runtime().Timers, "open");
    Self.check(Modules.checkGiven());
  }
  if (Chosen.Filter)
    filterLogs(Self, Chosen, Modules);
  else if (Chosen.Lookup)
    lookUpNames(Self, Chosen, Modules);
  else
    answerRequests(Self, Chosen, Modules);
  Self.finish();
}
