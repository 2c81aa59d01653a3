// Folded stacks, the input of Brendan Gregg's flamegraph.pl: a line for each
// distinct stack, with semicolons between its frames and then its weight.
#include "Export/Folded.h"

#include "Support/OrderedOutput.h"
#include "Support/Text.h"

namespace llperf {

static std::string frameText(std::string_view Name) {
  std::string Text = terminalSafe(Name);
  std::replace(Text.begin(), Text.end(), ';', ':');
  return Text;
}

/// flamegraph.pl takes a line that ends in two numbers for a comparison, so
/// `[JIT] tid 42` becomes `[JIT] tid_42`.
static std::string functionText(std::string_view Name) {
  std::string Text = frameText(Name);
  const size_t Before = Text.find_last_not_of("0123456789.");
  if (Before != std::string::npos && Text[Before] == ' ' &&
      std::isdigit(uint8_t(Text[Before + 1])))
    Text[Before] = '_';
  return Text;
}

/// Neighbours share most of their frames, so each line is made from the last.
static void appendLines(std::span<const Trace> Stacks,
                        std::span<const std::string> Texts, std::string &Out) {
  // Where the last line starts, and where in it each frame's text ends.
  size_t Start = 0;
  std::vector<size_t> Ends{0};
  Stack<ClassId> Last;
  for (const Trace &Next : Stacks) {
    const ClassId *Frame = std::ranges::mismatch(Next.Path, Last).in1;
    Last = Next.Path;
    Ends.resize(1 + (Frame - Last.begin()));
    Out.append(Out, std::exchange(Start, Out.size()), Ends.back());
    for (; Frame != Last.end(); ++Frame) {
      if (Frame != Last.begin())
        Out += ';';
      Ends.push_back(Out.append(Texts[Frame->Index]).size() - Start);
    }
    ((Out += ' ') += std::to_string(Next.Cost.Period)) += '\n';
  }
}

void writeFolded(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                 StackRoot Root, Timings &Timers) {
  std::optional<Timings::Scope> Pass(std::in_place, Timers, "project");
  Interner<std::string> Distinct;
  Grouping How{Samples.groupByEvent({&Event, 1}),
               Samples.sites().map(/*ByAddress=*/false, [&](SiteId Which) {
                 return Distinct(functionText(Samples.shownName(Which)));
               })};
  How.RootOfContext = mapRoots(Samples, Root, [&](const std::string &Text) {
    return Distinct(frameText(Text));
  });
  const std::vector<std::string> Texts =
      sortValues(std::move(Distinct), {&How.ClassOfSite, &How.RootOfContext});
  How.Paths = Grouping::Frames::All;
  TraceSet Stacks = Samples.trace(How);
  const auto Buckets = dealTraces(Stacks, Samples.threads());

  // Only one thread can write, so the others sort meanwhile.
  Pass.emplace(Timers, "render");
  writeInOrder(Out, Samples.threads(), Buckets.size(),
               [&](size_t Number, unsigned, std::string &Text) {
                 appendLines(sortBucket(Buckets[Number]), Texts, Text);
               });
}

} // namespace llperf
