// Folded stacks, the input of Brendan Gregg's flamegraph.pl: a line for each
// distinct stack, with semicolons between its frames and then its weight.
#include "Export/Folded.h"

#include "Export/Common.h"
#include "Support/OrderedOutput.h"
#include "Support/Text.h"
#include "Support/Timings.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {

static std::string frameText(std::string_view Name) {
  std::string Text = terminalSafe(Name);
  std::replace(Text.begin(), Text.end(), ';', ':');
  return Text;
}

/// Neighbours share most of their frames, so each line is made from the last.
static void appendLines(std::span<const Trace> Stacks,
                        std::span<const std::string> Texts, std::string &Out) {
  std::string Line;
  std::vector<size_t> Ends{0};
  Stack<ClassId> Last;
  for (const Trace &Next : Stacks) {
    constexpr size_t FetchedAhead = 8;
    if (&Next + FetchedAhead < Stacks.data() + Stacks.size())
      (&Next)[FetchedAhead].Path.prefetch();
    const ClassId *Frame = std::ranges::mismatch(Next.Path, Last).in1;
    Ends.resize(1 + (Frame - Next.Path.begin()));
    Line.resize(Ends.back());
    for (; Frame != Next.Path.end(); ++Frame)
      Ends.push_back((Line.append(Texts[Frame->Index]) += ';').size());
    Last = Next.Path;
    (Out += Line).back() = ' ';
    (Out += std::to_string(Next.Cost.Period)) += '\n';
  }
}

void writeFolded(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                 Timings &Timers) {
  std::optional<Timings::Scope> Pass(std::in_place, Timers, "project");
  Interner<std::string> Distinct;
  Grouping How{Samples.groupByEvent({&Event, 1}),
               Samples.sites().map(/*ByAddress=*/false, [&](SiteId Which) {
                 return Distinct(frameText(Samples.shownName(Which)));
               })};
  How.RootOfContext = mapThreads(Samples, [&](ThreadId Task) {
    return Distinct(frameText(Samples.profile().Threads[Task].Comm));
  });
  const std::vector<std::string> Texts =
      sortValues(std::move(Distinct), {&How.ClassOfSite, &How.RootOfContext});
  const TraceSet Stacks = sortedStacks(Samples, std::move(How));

  Pass.emplace(Timers, "render");
  constexpr size_t LinesInBlock = 256;
  const std::span<const Trace> All = Stacks.Traces;
  writeInOrder(Out, Samples.threads(),
               llvm::divideCeil(All.size(), LinesInBlock),
               [&](size_t Block, unsigned, std::string &Text) {
                 const auto Rest = All.subspan(Block * LinesInBlock);
                 appendLines(Rest.first(std::min(Rest.size(), LinesInBlock)),
                             Texts, Text);
               });
}

} // namespace llperf
