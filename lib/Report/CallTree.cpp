#include "Report/CallTree.h"

#include "Report/Numbers.h"

#include "llvm/ADT/DenseMap.h"

#include <algorithm>
#include <tuple>

namespace llperf {
namespace {

class TreeGrower {
public:
  TreeGrower(const CallTreeSource &Source, uint64_t Total)
      : Source(Source), Total(Total),
        Step(Source.Order == GraphOrder::Caller ? 1 : -1) {}

  /// Sorts Chains, which have all passed through Parent's frames, by where
  /// they go next.
  void fork(CallBranch &Parent, std::vector<Chain> Chains) const {
    std::vector<Group> Groups = groupByNextFrame(Parent, std::move(Chains));
    const uint64_t Whole =
        Source.Fractal ? Parent.Cost.Period - Parent.Ending.Period : Total;
    std::erase_if(Groups, [&](const Group &Next) {
      return percent(Next.Cost.Period, Whole) < Source.Threshold;
    });
    std::sort(Groups.begin(), Groups.end(), [&](const Group &A, const Group &B) {
      return std::tie(B.Cost.Period, B.Cost.Samples, Source.Labels[A.Label]) <
             std::tie(A.Cost.Period, A.Cost.Samples, Source.Labels[B.Label]);
    });

    Parent.Branches.resize(Groups.size());
    for (size_t I = 0; I < Groups.size(); ++I) {
      Parent.Branches[I].Frames = takeSharedFrames(Groups[I].Chains);
      fork(Parent.Branches[I], std::move(Groups[I].Chains));
    }
  }

private:
  struct Group {
    uint32_t Label;
    Weight Cost;
    std::vector<Chain> Chains;
  };

  uint32_t labelAt(const Chain &Path, uint32_t Ahead) const {
    return Source.LabelOfSite[Path.Next[Step * Ahead].Index];
  }

  /// Also fills in Parent's costs.
  std::vector<Group> groupByNextFrame(CallBranch &Parent,
                                      std::vector<Chain> Chains) const {
    std::vector<Group> Groups;
    llvm::SmallDenseMap<uint32_t, size_t, 16> GroupOfLabel;
    for (const Chain &Path : Chains) {
      const Weight &Cost = Source.Costs[Path.Cost];
      Parent.Cost += Cost;
      if (Path.Left == 0) {
        Parent.Ending += Cost;
        continue;
      }
      const uint32_t Label = labelAt(Path, 0);
      const auto [Entry, IsNew] = GroupOfLabel.try_emplace(Label, Groups.size());
      if (IsNew)
        Groups.push_back({Label, {}, {}});
      Groups[Entry->second].Cost += Cost;
      Groups[Entry->second].Chains.push_back(Path);
    }
    return Groups;
  }

  std::vector<uint32_t> takeSharedFrames(std::vector<Chain> &Chains) const {
    const Chain First = Chains.front();
    uint32_t Shared = First.Left;
    for (const Chain &Path : Chains) {
      const uint32_t Limit = std::min(Shared, Path.Left);
      for (Shared = 1; Shared < Limit; ++Shared)
        if (labelAt(Path, Shared) != labelAt(First, Shared))
          break;
      if (Shared == 1)
        break;
    }
    std::vector<uint32_t> Frames(Shared);
    for (uint32_t I = 0; I < Shared; ++I)
      Frames[I] = labelAt(First, I);
    for (Chain &Path : Chains) {
      Path.Left -= Shared;
      if (Path.Left != 0)
        Path.Next += Step * Shared;
    }
    return Frames;
  }

  const CallTreeSource &Source;
  uint64_t Total;
  ptrdiff_t Step;
};

} // namespace

CallBranch growCallTree(std::vector<Chain> Chains, const CallTreeSource &Source,
                        uint64_t Total) {
  CallBranch Root;
  TreeGrower(Source, Total).fork(Root, std::move(Chains));
  return Root;
}

} // namespace llperf
