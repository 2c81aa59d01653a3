#include "View/CallTree.h"

#include "Support/Numbers.h"

#include "llvm/ADT/DenseMap.h"

namespace llperf {
namespace {

/// Sorting chains one frame at a time would touch each of them at every level.
/// So one chain of a branch is taken as a guide, the others are followed for
/// as long as they agree with it, and only those that turn off are split again.
class TreeGrower {
public:
  TreeGrower(const CallTreeSource &Source, uint64_t Total)
      : Source(Source), Total(Total) {}

  CallBranch growRoot(std::vector<Chain> Chains) const {
    CallBranch Root;
    for (const Chain &Path : Chains)
      Root.Cost += Path.Cost;
    addBranches(Root, std::move(Chains));
    sortBranches(Root);
    return Root;
  }

private:
  /// The chains that leave the guide after the same number of frames.
  struct Exit {
    Weight Ending, Turning;
    /// Those that turn off.
    std::vector<Chain> Chains;
  };

  static uint32_t labelAt(const Chain &Path, uint32_t Ahead) {
    return Path.Next[Ahead].Index;
  }

  bool reachesThreshold(const Weight &Cost, const CallBranch &Parent) const {
    const uint64_t Whole =
        Source.Fractal ? Parent.Cost.Period - Parent.Ending.Period : Total;
    return Cost.Samples != 0 && percent(Cost.Period, Whole) >= Source.Threshold;
  }

  /// Chains lie far apart in memory, so it asks for them well ahead.
  template <typename F>
  static void forEach(const std::vector<Chain> &Chains, F Visit) {
    constexpr size_t Ahead = 16;
    for (size_t I = 0; I < Chains.size(); ++I) {
      if (I + Ahead < Chains.size())
        prefetch(Chains[I + Ahead].Next);
      Visit(Chains[I]);
    }
  }

  void sortBranches(CallBranch &Parent) const {
    const auto LabelOf = [&](const CallBranch &Branch) -> const FrameLabel & {
      return Source.Labels[Branch.Frames.front()];
    };
    std::sort(Parent.Branches.begin(), Parent.Branches.end(),
              [&](const CallBranch &A, const CallBranch &B) {
                return std::tie(B.Cost.Period, B.Cost.Samples, LabelOf(A)) <
                       std::tie(A.Cost.Period, A.Cost.Samples, LabelOf(B));
              });
  }

  void addBranches(CallBranch &Parent, std::vector<Chain> Chains) const {
    struct Group {
      Weight Cost;
      std::vector<Chain> Chains;
    };
    llvm::SmallDenseMap<uint32_t, Group, 8> ByLabel;
    forEach(Chains, [&](const Chain &Path) {
      if (labelAt(Path, 0) == NoIndex)
        return;
      Group &Same = ByLabel[labelAt(Path, 0)];
      Same.Cost += Path.Cost;
      Same.Chains.push_back(Path);
    });
    Chains = std::vector<Chain>();
    for (auto &[Label, Same] : ByLabel)
      if (reachesThreshold(Same.Cost, Parent))
        Parent.Branches.push_back(follow(std::move(Same.Chains), Same.Cost));
  }

  /// By the number of frames that they share with Guide.
  std::vector<Exit> findExits(const std::vector<Chain> &Chains,
                              const Chain &Guide) const {
    std::vector<Exit> Exits(Guide.Left + size_t{1});
    forEach(Chains, [&](const Chain &Path) {
      const uint32_t Limit = std::min(Guide.Left, Path.Left);
      uint32_t Shared = 1;
      while (Shared < Limit && labelAt(Path, Shared) == labelAt(Guide, Shared))
        ++Shared;
      Exit &Taken = Exits[Shared];
      (Shared == Path.Left ? Taken.Ending : Taken.Turning) += Path.Cost;
      if (Shared != Path.Left && labelAt(Path, Shared) != NoIndex)
        Taken.Chains.push_back(
            {Path.Next + Shared, Path.Left - Shared, Path.Cost});
    });
    return Exits;
  }

  /// Chains all begin with the same label, and weigh Cost.
  CallBranch follow(std::vector<Chain> Chains, Weight Cost) const {
    Chain Guide = Chains[Chains.size() / 2];
    for (uint32_t Depth = 1; Depth < Guide.Left; ++Depth)
      if (labelAt(Guide, Depth) == NoIndex)
        Guide.Left = Depth;
    std::vector<Exit> Exits = findExits(Chains, Guide);
    Chains = std::vector<Chain>();

    std::vector<CallBranch> Runs;
    Runs.push_back({.Cost = Cost});
    for (uint32_t Depth = 1;; ++Depth) {
      CallBranch &Run = Runs.back();
      Run.Frames.push_back(labelAt(Guide, Depth - 1));
      Exit &Taken = Exits[Depth];
      if (Depth < Guide.Left && Taken.Ending.Samples == 0 &&
          Taken.Turning.Samples == 0)
        continue;
      Run.Ending = Taken.Ending;
      if (reachesThreshold(Taken.Turning, Run))
        addBranches(Run, std::move(Taken.Chains));
      Cost = Cost - Taken.Ending - Taken.Turning;
      if (!reachesThreshold(Cost, Run))
        break;
      Runs.push_back({.Cost = Cost});
    }

    for (; Runs.size() > 1; Runs.pop_back()) {
      sortBranches(Runs.back());
      Runs[Runs.size() - 2].Branches.push_back(std::move(Runs.back()));
    }
    sortBranches(Runs.front());
    return std::move(Runs.front());
  }

  const CallTreeSource &Source;
  uint64_t Total;
};

} // namespace

CallBranch growCallTree(std::vector<Chain> Chains, const CallTreeSource &Source,
                        uint64_t Total) {
  return TreeGrower(Source, Total).growRoot(std::move(Chains));
}

} // namespace llperf
