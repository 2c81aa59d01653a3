#include "Export/Folded.h"

#include "Export/Common.h"
#include "Support/Interner.h"
#include "Support/Text.h"
#include "Support/Timings.h"
#include "View/CallPaths.h"

#include "llvm/Support/raw_ostream.h"

#include <algorithm>

namespace llperf {
namespace {

std::string frameText(std::string_view Name) {
  std::string Text = terminalSafe(Name);
  std::replace(Text.begin(), Text.end(), ';', ':');
  return Text;
}

/// Texts numbered in sorted order, so that comparing numbers compares them.
struct SortedTexts {
  explicit SortedTexts(const std::vector<std::string> &All) : Distinct(All) {
    std::sort(Distinct.begin(), Distinct.end());
    Distinct.erase(std::unique(Distinct.begin(), Distinct.end()),
                   Distinct.end());
    for (const std::string &Text : All)
      Numbers.push_back(
          std::lower_bound(Distinct.begin(), Distinct.end(), Text) -
          Distinct.begin());
  }

  std::vector<std::string> Distinct;
  /// For each text given.
  std::vector<uint32_t> Numbers;
};

SortedTexts nameThreads(const Profile &Data) {
  std::vector<std::string> Texts;
  Texts.reserve(Data.Threads.size());
  for (const Thread &Task : Data.Threads)
    Texts.push_back(frameText(Task.Comm));
  return SortedTexts(Texts);
}

/// Numbers are by site.
SortedTexts nameSites(const Filter &Samples, NameStyle Style, Workers Threads) {
  const Profile &Data = Samples.profile();
  const SiteTable &Sites = Samples.sites();
  Interner<std::pair<std::string_view, std::string_view>> Distinct;
  std::vector<uint32_t> NameOfSite(Sites.size());
  for (size_t I = 0; I < Sites.size(); ++I) {
    const std::string_view Function = Sites.functionName(SiteId(I));
    std::string_view Object;
    if (Function.empty())
      Object = Data.Objects[Data.Locations[Sites[SiteId(I)].Where].Object].Name;
    NameOfSite[I] = Distinct({Function, Object});
  }

  const auto Raw = std::move(Distinct).take();
  const FunctionNames Names = nameFunctions(Sites, Style, Threads);
  std::vector<std::string> Texts;
  Texts.reserve(Raw.size());
  for (const auto &[Function, Object] : Raw)
    Texts.push_back(
        frameText(Function.empty() ? bracketed(Object) : Names[Function]));

  SortedTexts Sorted(Texts);
  for (uint32_t &Name : NameOfSite)
    Name = Sorted.Numbers[Name];
  Sorted.Numbers = std::move(NameOfSite);
  return Sorted;
}

struct FoldedStack {
  uint32_t Comm;
  std::span<const SiteId> Frames;
  uint64_t Period = 0;
};

} // namespace

void writeFolded(llvm::raw_ostream &Out, const Filter &Samples, EventId Event,
                 NameStyle Style, const Runtime &Run) {
  const Timings::Scope Pass(Run.Timers, "fold");
  const std::vector<const SampleCount *> Kept =
      keptSamples(Samples, {&Event, 1});
  const SortedTexts Comms = nameThreads(Samples.profile());
  const SortedTexts Names = nameSites(Samples, Style, Run.Threads);
  const CallPaths Paths(Samples, Names.Numbers, Kept);

  PairInterner Distinct;
  std::vector<FoldedStack> Stacks;
  for (size_t I = 0; I < Kept.size(); ++I) {
    const uint32_t Comm = Comms.Numbers[Kept[I]->Key.Thread.Index];
    const uint32_t Stack = Distinct({Comm, Paths.pathOf(I)});
    if (Stack == Stacks.size())
      Stacks.push_back({Comm, Paths.frames(Paths.pathOf(I))});
    Stacks[Stack].Period += Kept[I]->Cost.Period;
  }

  std::sort(Stacks.begin(), Stacks.end(),
            [&](const FoldedStack &A, const FoldedStack &B) {
              if (A.Comm != B.Comm)
                return A.Comm < B.Comm;
              const auto [InA, InB] =
                  std::mismatch(A.Frames.begin(), A.Frames.end(),
                                B.Frames.begin(), B.Frames.end());
              return InB != B.Frames.end() &&
                     (InA == A.Frames.end() ||
                      Names.Numbers[InA->Index] < Names.Numbers[InB->Index]);
            });
  for (const FoldedStack &Stack : Stacks) {
    Out << Comms.Distinct[Stack.Comm];
    for (const SiteId Which : Stack.Frames)
      Out << ';' << Names.Distinct[Names.Numbers[Which.Index]];
    Out << ' ' << Stack.Period << '\n';
  }
}

} // namespace llperf
