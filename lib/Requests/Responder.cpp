#include "Requests/Responder.h"

#include "Requests/BatchPrinter.h"
#include "Requests/FrameNamer.h"
#include "Requests/RequestReader.h"
#include "Support/Text.h"
#include "Support/Timings.h"

namespace llperf::requests {

void Responder::answerBatch(size_t Expected,
                            llvm::function_ref<void(RequestReader &)> Read,
                            llvm::raw_ostream &Out) {
  RequestBatch Batch(Expected);
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "parse");
  RequestReader Reader(Batch, Modules, How, Grammar, Complain);
  Read(Reader);

  Pass.emplace(Run.Timers, "look up");
  resolveFor(How, Batch.Addresses, Run.Threads);

  Pass.emplace(Run.Timers, "print");
  SourceContext Sources(How.ContextLines, Modules.search());
  printAnswers(Batch, How, Sources, Run.Threads, Out);
  Out.flush();
  for (const std::string &Message : Sources.refusals())
    Complain(Message);
  Modules.endBatch();
}

/// Many requests reach every unit, which can be inflated while we parse.
void Responder::inflateWhileParsing() {
  if (Run.Threads.count() > 1 && Modules.options().namesFile() &&
      depthFor(How) == dwarf::Depth::Inlines)
    if (Module *Given = Modules.given().Opened.get())
      if (dwarf::FrameSource *Dwarf = Given->debugInfo())
        Dwarf->startInflating();
}

void Responder::answerLines(std::string_view Text, llvm::raw_ostream &Out) {
  constexpr size_t ManyRequests = 64 << 10;
  if (Text.size() > ManyRequests)
    inflateWhileParsing();
  const auto Read = [&](RequestReader &Reader) {
    while (!Text.empty() && !Reader.isFull())
      Reader.add(takeLine(Text), Position::Alone);
  };
  while (!Text.empty())
    answerBatch(Text.size() / 2, Read, Out);
}

void Responder::answerArguments(std::span<const std::string> Words,
                                llvm::raw_ostream &Out) {
  size_t Next = 0;
  const auto Read = [&](RequestReader &Reader) {
    for (; Next < Words.size() && !Reader.isFull(); ++Next)
      Reader.add(Words[Next],
                 Next == 0 ? Position::FirstInArray : Position::LaterInArray);
  };
  while (Next < Words.size())
    answerBatch(Words.size(), Read, Out);
  if (How.Style == OutputStyle::Json)
    Out << (How.Pretty ? "\n]\n" : "]\n");
}

} // namespace llperf::requests
