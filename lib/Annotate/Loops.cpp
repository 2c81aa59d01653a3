#include "Annotate/Listing.h"

namespace llperf {
namespace {

using Edges = std::vector<llvm::SmallVector<uint32_t, 2>>;

/// Where each instruction can go next. Calls are taken to return.
Edges successorsIn(const Listing &Code) {
  // With more, as in an interpreter, every case would seem to be in every loop.
  constexpr size_t MostSwitches = 4;

  const std::vector<Instruction> &All = Code.Instructions;
  Edges Next(All.size());
  std::vector<bool> IsEntered(All.size());
  std::vector<uint32_t> Switches;
  for (size_t I = 0; I < All.size(); ++I) {
    if (I + 1 < All.size() && All[I].Kind != Flow::Jump &&
        All[I].Kind != Flow::Stop)
      Next[I].push_back(I + 1);
    if (std::optional<size_t> Target =
            All[I].Target ? Code.find(*All[I].Target) : std::nullopt)
      Next[I].push_back(*Target);
    if (All[I].IsIndirect)
      Switches.push_back(I);
    for (const uint32_t To : Next[I])
      IsEntered[To] = true;
  }
  // Code that nothing else leads to is taken for the cases of a switch.
  if (Switches.size() <= MostSwitches)
    for (size_t I = 1; I < All.size(); ++I)
      if (!IsEntered[I])
        for (const uint32_t Switch : Switches)
          Next[Switch].push_back(I);
  return Next;
}

/// All that Ways leads to from Start, through what Enter accepts.
/// Enter must accept each instruction only once.
template <typename Test>
std::vector<uint32_t> reachableFrom(uint32_t Start, const Edges &Ways,
                                    Test Enter) {
  std::vector<uint32_t> Reached;
  llvm::copy_if(Ways[Start], std::back_inserter(Reached), Enter);
  for (size_t I = 0; I < Reached.size(); ++I)
    llvm::copy_if(Ways[Reached[I]], std::back_inserter(Reached), Enter);
  return Reached;
}

} // namespace

std::vector<Loop> findLoops(const Listing &Code) {
  // Each jump back costs a walk, which in a huge function must end somewhere.
  constexpr size_t MostSteps = 20'000'000;

  const std::vector<Instruction> &All = Code.Instructions;
  const Edges Next = successorsIn(Code);
  Edges Previous(All.size());
  for (size_t I = 0; I < All.size(); ++I)
    for (const uint32_t To : Next[I])
      Previous[To].push_back(I);

  std::vector<Loop> Loops;
  // The last head from which each instruction was reached, and led back to.
  std::vector<uint32_t> ReachedFrom(All.size(), UINT32_MAX),
      LeadsTo = ReachedFrom;
  size_t Steps = 0;
  for (uint32_t Head = 0; Head < All.size() && Steps < MostSteps; ++Head) {
    const auto JumpsBack = [&](uint32_t From) {
      return From >= Head && !All[From].IsIndirect;
    };
    if (llvm::none_of(Previous[Head], JumpsBack))
      continue;
    Steps += reachableFrom(Head, Next, [&](uint32_t I) {
               return I >= Head && std::exchange(ReachedFrom[I], Head) != Head;
             }).size();
    const std::vector<uint32_t> Body =
        reachableFrom(Head, Previous, [&](uint32_t I) {
          return ReachedFrom[I] == Head &&
                 std::exchange(LeadsTo[I], Head) != Head;
        });
    if (Body.empty())
      continue;
    Loop &Found =
        Loops.emplace_back(Head, Head, 0, Costs(All[Head].Spent.size()));
    for (const uint32_t I : Body) {
      if (llvm::is_contained(Next[I], Head))
        Found.Tail = std::max<size_t>(Found.Tail, I);
      Found.Instructions += All[I].Size != 0 ? 1 : 0;
      addSelf(Found.Spent, All[I].Spent);
    }
  }
  return Loops;
}

} // namespace llperf
