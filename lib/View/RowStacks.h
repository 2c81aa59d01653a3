// The stacks behind a report's rows, for call graphs that are opened one step
// at a time. Growing every graph would take longer than the report itself. A
// step only deals the chains of one node among its children, so it takes a few
// milliseconds even for a million samples, and no branch is too light to be
// opened.
#pragma once

#include "View/Options.h"
#include "View/Traces.h"

namespace llperf {

struct RowStacks {
  /// By class: its code part, which rows go by, and its label.
  struct Class {
    uint32_t Part, Label;
  };
  /// By group: its histogram, its event's place in that, and its context part.
  struct Group {
    uint32_t Table, Member, Part;
  };

  TraceSet Traced;
  std::vector<Class> Classes;
  std::vector<Group> Groups;
};

/// A frame of a call graph, by the way that leads to it. Caller order goes on
/// to its callees, and callee order to its callers.
class CallNode {
public:
  /// Above all the stacks of one histogram's first event.
  static CallNode ofAll(const RowStacks &Stacks, uint32_t Table,
                        GraphOrder Order);
  /// The function that has those labels, wherever it is called, and under
  /// recursion once.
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
  bool hasChildren() const { return !Chains.empty() || !Children.empty(); }
  /// Heaviest first, and else by label.
  std::vector<CallNode> &children();

private:
  /// A path, and the frame of it that comes next.
  struct Chain {
    uint32_t Trace, Next;
  };

  CallNode(const RowStacks &Stacks, GraphOrder Order, uint32_t Label)
      : Stacks(&Stacks), Order(Order), Label(Label) {}
  template <typename Finder>
  void gather(uint32_t Table, uint32_t ContextPart, Finder Find);
  /// Next may lie just outside the path.
  void add(uint32_t Trace, int64_t Next);
  int step() const { return Order == GraphOrder::Caller ? 1 : -1; }

  const RowStacks *Stacks;
  GraphOrder Order;
  uint32_t Label;
  Weight Cost;
  /// Those that go on. They are dealt to the children when those are made.
  std::vector<Chain> Chains;
  std::vector<CallNode> Children;
};

} // namespace llperf
