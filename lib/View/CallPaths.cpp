#include "View/CallPaths.h"

#include "Support/Interner.h"
#include "View/PrefixTree.h"

#include <algorithm>

namespace llperf {
namespace {

constexpr uint32_t Root = PrefixTree::Root;

/// A tree of sites, in which equal paths meet.
class PathTree {
public:
  PathTree(const Filter &Samples, std::span<const uint32_t> ClassOfSite)
      : Sites(Samples.sites()), StandIn(Sites.size()) {
    std::vector<SiteId> FirstOfClass(
        *std::max_element(ClassOfSite.begin(), ClassOfSite.end()) + size_t{1});
    for (size_t I = 0; I < Sites.size(); ++I) {
      if (Samples.hides(SiteId(I)))
        continue;
      SiteId &First = FirstOfClass[ClassOfSite[I]];
      if (!First)
        First = SiteId(I);
      StandIn[I] = First;
    }

    const Table<StackNode> &Stacks = Samples.profile().Stacks;
    Nodes.reserve(Stacks.size() + 1);
    NodeOfStack.reserve(Stacks.size());
    for (const StackNode &Stack : Stacks)
      NodeOfStack.push_back(extend(
          Stack.Caller ? NodeOfStack[Stack.Caller.Index] : Root, Stack.Where));
  }

  uint32_t nodeOf(const SampleKey &Sample) {
    return Sample.Stack ? NodeOfStack[Sample.Stack.Index]
                        : extend(Root, Sample.Where);
  }

  void appendPath(uint32_t Node, std::vector<SiteId> &Out) const {
    const auto Start = static_cast<ptrdiff_t>(Out.size());
    for (; Node != Root; Node = Nodes.parent(Node))
      Out.emplace_back(Nodes.label(Node));
    std::reverse(Out.begin() + Start, Out.end());
  }

private:
  uint32_t extend(uint32_t Node, LocationId Where) {
    for (const SiteId Which : Sites.frames(Where))
      if (const SiteId Shown = StandIn[Which.Index])
        Node = Nodes.child(Node, Shown.Index);
    return Node;
  }

  const SiteTable &Sites;
  /// Nothing for a hidden site.
  std::vector<SiteId> StandIn;
  PrefixTree Nodes;
  std::vector<uint32_t> NodeOfStack;
};

} // namespace

CallPaths::CallPaths(const Filter &Samples,
                     std::span<const uint32_t> ClassOfSite,
                     std::span<const SampleCount *const> Wanted) {
  PathTree Tree(Samples, ClassOfSite);
  PairInterner Distinct;
  Paths.reserve(Wanted.size());
  FrameStart.push_back(0);
  for (const SampleCount *Sample : Wanted) {
    const uint32_t Node = Tree.nodeOf(Sample->Key);
    const bool Truncated = Sample->Key.End == StackEnd::StackCopyTooSmall;
    Paths.push_back(Distinct({Node, Truncated}));
    if (Distinct.size() < FrameStart.size())
      continue;
    if (Truncated)
      Frames.push_back(Samples.sites().truncatedRoot());
    Tree.appendPath(Node, Frames);
    FrameStart.push_back(Frames.size());
  }
}

} // namespace llperf
