// The stacks behind a report's rows, for call graphs that are opened one step
// at a time. Growing every graph would take longer than the report itself.
//
// The stacks of each group form a tree, in which those that begin alike share
// their first nodes. A frame of a call graph is then a set of nodes, and
// opening it only deals their children or their parents by label. That takes a
// few milliseconds even for millions of samples, and no branch is too light to
// be opened.
#pragma once

#include "View/Options.h"
#include "View/Traces.h"

namespace llperf {

class RowStacks {
public:
  /// By class: its code part, which rows go by, and its label.
  struct Class {
    uint32_t Part, Label;
  };
  /// By group: its histogram, and its context part. A histogram of NoIndex
  /// leaves the group out.
  struct Group {
    uint32_t Table, Part;
  };

  RowStacks(TraceSet Traced, std::vector<Class> Classes,
            std::vector<Group> Groups, Workers Threads);

private:
  friend class CallNode;

  /// In preorder. A group's root has no caller and no class.
  struct Node {
    uint32_t Caller, Class;
    /// The node after its last descendant.
    uint32_t After;
    /// Where the tips at it and below it begin.
    uint32_t FirstTip;
  };
  /// Samples that end at one node, with one class for their own code.
  struct Tip {
    uint32_t Node;
    ClassId Own;
  };
  /// Of all the tips before one, and of those whose own code is kept.
  struct Sums {
    Weight All, Kept;
  };

  void grow(std::span<const Trace *const> Sorted,
            std::span<const std::pair<GroupId, ClassId>> Pairs);
  void indexByClass();

  Weight costOfTips(uint32_t First, uint32_t End, Weight Sums::*Kind) const;
  Weight costBelow(uint32_t Index, Weight Sums::*Kind = &Sums::All) const {
    return costOfTips(Nodes[Index].FirstTip, Nodes[Nodes[Index].After].FirstTip,
                      Kind);
  }
  /// A context part of NoIndex takes all.
  std::vector<uint32_t> rootsOf(uint32_t Table, uint32_t ContextPart) const;
  /// In order: the nodes below those roots whose classes are marked.
  std::vector<uint32_t> marked(std::span<const uint32_t> Chosen,
                               std::span<const uint8_t> Marks) const;

  std::vector<Class> Classes;
  std::vector<Group> Groups;
  /// By group.
  std::vector<uint32_t> Roots;
  /// Both have one more at the end.
  std::vector<Node> Nodes;
  std::vector<Sums> Before{{}};
  std::vector<Tip> Tips;
  /// The nodes by class, and where those of each class begin.
  std::vector<uint32_t> ByClass, ClassStarts;
};

/// A frame of a call graph, by the way that leads to it. Caller order goes on
/// to its callees, and callee order to its callers.
class CallNode {
public:
  /// Above all the stacks of one histogram's first event.
  static CallNode ofAll(const RowStacks &Stacks, uint32_t Table,
                        GraphOrder Order);
  /// The function that has those labels, wherever it is called. As in pprof, a
  /// sample counts once for each other function that calls it, or that it
  /// calls.
  static CallNode ofFunction(const RowStacks &Stacks, uint32_t Table,
                             llvm::function_ref<bool(uint32_t Label)> IsOwn,
                             GraphOrder Order);

  struct RowPlace {
    uint32_t Table, ContextPart, CodePart;
    /// Whether it stands only for its own samples, and whether for one
    /// function. If not, its first children are the functions that it stands
    /// for.
    bool OnlyOwn, IsFunction;
  };
  static CallNode ofRow(const RowStacks &Stacks, RowPlace Row,
                        GraphOrder Order);

  /// NoIndex for a root.
  uint32_t label() const { return Label; }
  Weight cost() const { return Cost; }
  bool hasChildren() const { return !Next.empty() || !Children.empty(); }
  /// Heaviest first, and else by label.
  std::vector<CallNode> &children();

private:
  /// Samples at a node of the tree. In caller order, they are all below it.
  struct Place {
    uint32_t Node;
    Weight Cost;
  };

  CallNode(const RowStacks &Stacks, GraphOrder Order,
           Weight RowStacks::Sums::*Kind = &RowStacks::Sums::All)
      : Stacks(&Stacks), Order(Order), Kind(Kind) {}
  static std::vector<Place> outermost(const RowStacks &Stacks,
                                      std::span<const uint32_t> Nodes);
  /// Each with the samples that pass through no later one.
  static std::vector<Place> innermost(const RowStacks &Stacks,
                                      std::span<const uint32_t> Nodes);
  /// For the samples whose own code is marked: their innermost marked nodes, or
  /// else their last. A sampled line need not be that of any frame, where calls
  /// are inlined.
  static std::vector<Place> ownPlaces(const RowStacks &Stacks,
                                      std::span<const uint32_t> Roots,
                                      std::span<const uint8_t> Marks,
                                      bool OnlyUnmarked);
  /// This frame is that node, or comes just before it.
  void standAt(Place Here);
  void standBefore(Place Here);

  const RowStacks *Stacks;
  GraphOrder Order;
  Weight RowStacks::Sums::*Kind;
  uint32_t Label = NoIndex;
  Weight Cost;
  /// Where its samples go on. They are dealt to the children when those are
  /// made.
  std::vector<Place> Next;
  std::vector<CallNode> Children;
};

} // namespace llperf
