#include "View/RowStacks.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace llperf {

RowStacks::RowStacks(TraceSet Traced, std::vector<Class> Classes,
                     std::vector<Group> Groups, Workers Threads)
    : Classes(std::move(Classes)), Groups(std::move(Groups)) {
  // Sorting joins traces by group, so that must stand for their own code too.
  Interner<std::pair<GroupId, ClassId>> Numbers;
  for (Trace &Next : Traced.Traces)
    Next.Group = GroupId(Numbers({Next.Group, Next.Own}));
  const auto Pairs = std::move(Numbers).take();
  sortTraces(Traced, Threads);

  std::vector<std::vector<const Trace *>> OfGroup(this->Groups.size());
  for (const Trace &Next : Traced.Traces)
    OfGroup[Pairs[Next.Group.Index].first.Index].push_back(&Next);
  Tips.reserve(Traced.Traces.size());
  Before.reserve(Traced.Traces.size() + 1);
  for (const std::vector<const Trace *> &Sorted : OfGroup)
    grow(Sorted, Pairs);
  Nodes.push_back({NoIndex, NoIndex, NoIndex, uint32_t(Tips.size())});
  indexByClass();
}

void RowStacks::grow(std::span<const Trace *const> Sorted,
                     std::span<const std::pair<GroupId, ClassId>> Pairs) {
  constexpr size_t Ahead = 8;
  // The nodes of the last path, from the root.
  std::vector<uint32_t> Open;
  const auto Add = [&](uint32_t Caller, uint32_t Class) {
    Open.push_back(Nodes.size());
    Nodes.push_back({Caller, Class, NoIndex, uint32_t(Tips.size())});
  };
  const auto CloseTo = [&](size_t Depth) {
    for (; Open.size() > Depth; Open.pop_back())
      Nodes[Open.back()].After = Nodes.size();
  };
  Roots.push_back(Nodes.size());
  Add(NoIndex, NoIndex);
  Stack<ClassId> Last;
  for (const auto [Place, Next] : llvm::enumerate(Sorted)) {
    if (Place + 2 * Ahead < Sorted.size()) {
      prefetch(Sorted[Place + 2 * Ahead]);
      Sorted[Place + Ahead]->Path.prefetch();
    }
    const ClassId *New = std::ranges::mismatch(Next->Path, Last).in1;
    Last = Next->Path;
    CloseTo(1 + (New - Last.begin()));
    for (const ClassId Frame : std::span(New, Last.end()))
      Add(Open.back(), Frame.Index);
    Tips.push_back({Open.back(), Pairs[Next->Group.Index].second});
    Sums Sum = Before.back();
    Sum.All += Next->Cost;
    Sum.Kept += Tips.back().Own ? Next->Cost : Weight();
    Before.push_back(Sum);
  }
  CloseTo(0);
}

void RowStacks::indexByClass() {
  ClassStarts.resize(Classes.size() + 2);
  for (const Node &Next : Nodes)
    if (Next.Class != NoIndex)
      ++ClassStarts[Next.Class + 2];
  std::partial_sum(ClassStarts.begin(), ClassStarts.end(), ClassStarts.begin());
  ByClass.resize(ClassStarts.back());
  for (const auto [Index, Next] : llvm::enumerate(Nodes))
    if (Next.Class != NoIndex)
      ByClass[ClassStarts[Next.Class + 1]++] = Index;
}

Weight RowStacks::costOfTips(uint32_t First, uint32_t End,
                             Weight Sums::*Kind) const {
  return Before[End].*Kind - Before[First].*Kind;
}

std::vector<uint32_t> RowStacks::rootsOf(uint32_t Table,
                                         uint32_t ContextPart) const {
  std::vector<uint32_t> Found;
  for (const auto &[Of, Root] : llvm::zip(Groups, Roots))
    if (Of.Table == Table && (ContextPart == NoIndex || Of.Part == ContextPart))
      Found.push_back(Root);
  return Found;
}

std::vector<uint32_t> RowStacks::marked(std::span<const uint32_t> Chosen,
                                        std::span<const uint8_t> Marks) const {
  std::vector<uint32_t> Found;
  for (size_t Class = 0; Class < Marks.size(); ++Class) {
    if (!Marks[Class])
      continue;
    const auto End = ByClass.begin() + ClassStarts[Class + 1];
    for (const uint32_t Root : Chosen) {
      const auto First =
          std::lower_bound(ByClass.begin() + ClassStarts[Class], End, Root);
      Found.insert(Found.end(), First,
                   std::lower_bound(First, End, Nodes[Root].After));
    }
  }
  if (!std::ranges::is_sorted(Found))
    std::ranges::sort(Found);
  return Found;
}

std::vector<CallNode::Place>
CallNode::outermost(const RowStacks &Stacks, std::span<const uint32_t> Nodes) {
  std::vector<Place> Places;
  for (const uint32_t Node : Nodes)
    if (Places.empty() || Node >= Stacks.Nodes[Places.back().Node].After)
      Places.push_back({Node, Stacks.costBelow(Node)});
  return Places;
}

std::vector<CallNode::Place>
CallNode::innermost(const RowStacks &Stacks, std::span<const uint32_t> Nodes) {
  std::vector<Place> Places;
  std::vector<size_t> Above;
  for (const uint32_t Node : Nodes) {
    while (!Above.empty() &&
           Node >= Stacks.Nodes[Places[Above.back()].Node].After)
      Above.pop_back();
    const Weight Below = Stacks.costBelow(Node);
    if (!Above.empty())
      Places[Above.back()].Cost = Places[Above.back()].Cost - Below;
    Above.push_back(Places.size());
    Places.push_back({Node, Below});
  }
  return Places;
}

void CallNode::standBefore(Place Here) {
  if (Here.Cost.Samples == 0 || Stacks->Nodes[Here.Node].Class == NoIndex)
    return;
  // Callers soon meet.
  if (!Next.empty() && Next.back().Node == Here.Node)
    Next.back().Cost += Here.Cost;
  else
    Next.push_back(Here);
}

void CallNode::standAt(Place Here) {
  const std::vector<RowStacks::Node> &Nodes = Stacks->Nodes;
  Cost += Here.Cost;
  if (Order == GraphOrder::Caller)
    for (uint32_t Child = Here.Node + 1; Child < Nodes[Here.Node].After;
         Child = Nodes[Child].After)
      standBefore({Child, Stacks->costBelow(Child, Kind)});
  else if (Nodes[Here.Node].Caller != NoIndex)
    standBefore({Nodes[Here.Node].Caller, Here.Cost});
}

static std::vector<uint8_t>
markClasses(std::span<const RowStacks::Class> All,
            uint32_t RowStacks::Class::*Member,
            llvm::function_ref<bool(uint32_t)> Test) {
  std::vector<uint8_t> Marks;
  Marks.reserve(All.size());
  for (const RowStacks::Class &Class : All)
    Marks.push_back(Test(Class.*Member));
  return Marks;
}

CallNode CallNode::ofAll(const RowStacks &Stacks, uint32_t Table,
                         GraphOrder Order) {
  CallNode All(Stacks, Order, &RowStacks::Sums::Kept);
  for (const uint32_t Root : Stacks.rootsOf(Table, NoIndex)) {
    const RowStacks::Node &Top = Stacks.Nodes[Root];
    All.standAt({Root, Stacks.costBelow(Root, All.Kind)});
    for (uint32_t Tip = Top.FirstTip;
         Order == GraphOrder::Callee && Tip < Stacks.Nodes[Top.After].FirstTip;
         ++Tip)
      All.standBefore(
          {Stacks.Tips[Tip].Node, Stacks.costOfTips(Tip, Tip + 1, All.Kind)});
  }
  return All;
}

CallNode CallNode::ofFunction(const RowStacks &Stacks, uint32_t Table,
                              llvm::function_ref<bool(uint32_t)> IsOwn,
                              GraphOrder Order) {
  const std::vector<RowStacks::Node> &Nodes = Stacks.Nodes;
  const std::vector<uint8_t> Marks =
      markClasses(Stacks.Classes, &RowStacks::Class::Label, IsOwn);
  const std::vector<uint32_t> Own =
      Stacks.marked(Stacks.rootsOf(Table, NoIndex), Marks);
  CallNode Function(Stacks, Order);
  for (const Place Here : outermost(Stacks, Own))
    Function.Cost += Here.Cost;

  // A call is known by the node that it leads to.
  std::vector<uint32_t> Calls =
      Order == GraphOrder::Callee ? Own : std::vector<uint32_t>();
  if (Order == GraphOrder::Caller) {
    for (const uint32_t Node : Own)
      for (uint32_t Child = Node + 1; Child < Nodes[Node].After;
           Child = Nodes[Child].After)
        Calls.push_back(Child);
    std::ranges::sort(Calls);
  }
  // By label: where its last call ends. One inside that has been counted.
  absl::flat_hash_map<uint32_t, uint32_t> Ends;
  for (const uint32_t Call : Calls) {
    const uint32_t Other =
        Order == GraphOrder::Caller ? Call : Nodes[Call].Caller;
    const uint32_t Class = Nodes[Other].Class;
    if (Class == NoIndex || Marks[Class])
      continue;
    if (uint32_t &End = Ends[Stacks.Classes[Class].Label]; Call >= End) {
      End = Nodes[Call].After;
      Function.standBefore({Other, Stacks.costBelow(Call)});
    }
  }
  return Function;
}

std::vector<CallNode::Place>
CallNode::ownPlaces(const RowStacks &Stacks, std::span<const uint32_t> Roots,
                    std::span<const uint8_t> Marks, bool OnlyUnmarked) {
  const std::vector<RowStacks::Node> &Nodes = Stacks.Nodes;
  std::vector<Place> Places;
  for (const uint32_t Root : Roots)
    for (uint32_t Tip = Nodes[Root].FirstTip;
         Tip < Nodes[Nodes[Root].After].FirstTip; ++Tip) {
      const auto [Last, Own] = Stacks.Tips[Tip];
      if (!Own || !Marks[Own.Index])
        continue;
      uint32_t Node = Last;
      while (Node != Root && !Marks[Nodes[Node].Class])
        Node = Nodes[Node].Caller;
      if (Node == Root || !OnlyUnmarked)
        Places.push_back(
            {Node == Root ? Last : Node,
             Stacks.costOfTips(Tip, Tip + 1, &RowStacks::Sums::All)});
    }
  return Places;
}

CallNode CallNode::ofRow(const RowStacks &Stacks, RowPlace Row,
                         GraphOrder Order) {
  const std::vector<uint8_t> Marks =
      markClasses(Stacks.Classes, &RowStacks::Class::Part,
                  [&](uint32_t Part) { return Part == Row.CodePart; });
  const std::vector<uint32_t> Roots =
      Stacks.rootsOf(Row.Table, Row.ContextPart);
  std::vector<Place> Places;
  if (Order == GraphOrder::Caller) {
    Places = outermost(Stacks, Stacks.marked(Roots, Marks));
  } else {
    Places = ownPlaces(Stacks, Roots, Marks, /*OnlyUnmarked=*/!Row.OnlyOwn);
    if (!Row.OnlyOwn)
      llvm::append_range(Places,
                         innermost(Stacks, Stacks.marked(Roots, Marks)));
  }
  CallNode Root(Stacks, Order);
  for (const Place Here : Places)
    Row.IsFunction ? Root.standAt(Here) : Root.standBefore(Here);
  return Root;
}

std::vector<CallNode> &CallNode::children() {
  if (Next.empty())
    return Children;
  absl::flat_hash_map<uint32_t, size_t> Places;
  // Neighbours mostly go the same way.
  size_t Last = 0;
  for (const Place Here : std::exchange(Next, {})) {
    const uint32_t Own = Stacks->Classes[Stacks->Nodes[Here.Node].Class].Label;
    if (Children.empty() || Children[Last].Label != Own) {
      Last = Places.try_emplace(Own, Children.size()).first->second;
      if (Last == Children.size())
        Children.emplace_back(CallNode(*Stacks, Order, Kind)).Label = Own;
    }
    Children[Last].standAt(Here);
  }
  std::ranges::sort(Children, [](const CallNode &A, const CallNode &B) {
    return std::tie(B.Cost.Period, A.Label) < std::tie(A.Cost.Period, B.Label);
  });
  return Children;
}

} // namespace llperf
