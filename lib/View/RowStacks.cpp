#include "View/RowStacks.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

void CallNode::add(uint32_t Trace, int64_t Next) {
  const llperf::Trace &Whole = Stacks->Traced.Traces[Trace];
  Cost += Whole.Cost;
  if (Next >= 0 && size_t(Next) < Whole.Path.size())
    Chains.push_back({Trace, uint32_t(Next)});
}

/// Find gives the frame of a trace that comes next, or nothing to leave it out.
/// A context part of NoIndex takes all.
template <typename Finder>
void CallNode::gather(uint32_t Table, uint32_t ContextPart, Finder Find) {
  std::vector<uint8_t> IsWanted;
  IsWanted.reserve(Stacks->Groups.size());
  for (const RowStacks::Group &Group : Stacks->Groups)
    IsWanted.push_back(Group.Table == Table && Group.Member == 0 &&
                       (ContextPart == NoIndex || Group.Part == ContextPart));
  for (const auto [Number, Next] : llvm::enumerate(Stacks->Traced.Traces))
    if (IsWanted[Next.Group.Index])
      if (const std::optional<int64_t> Frame = Find(Next))
        add(Number, *Frame);
}

/// The place of the first frame in that order whose class is marked.
static std::optional<int64_t> firstMarked(std::span<const ClassId> Path,
                                          const std::vector<uint8_t> &Marks,
                                          GraphOrder Order) {
  const auto IsMarked = [Marks = Marks.data()](ClassId Frame) {
    return Marks[Frame.Index] != 0;
  };
  const int64_t Place =
      Order == GraphOrder::Caller
          ? llvm::find_if(Path, IsMarked) - Path.begin()
          : Path.rend() - std::find_if(Path.rbegin(), Path.rend(), IsMarked) -
                1;
  return Place >= 0 && Place < std::ssize(Path) ? std::optional(Place)
                                                : std::nullopt;
}

static std::vector<uint8_t>
markClasses(const RowStacks &Stacks, uint32_t RowStacks::Class::*Member,
            llvm::function_ref<bool(uint32_t)> Test) {
  std::vector<uint8_t> Marks;
  Marks.reserve(Stacks.Classes.size());
  for (const RowStacks::Class &Class : Stacks.Classes)
    Marks.push_back(Test(Class.*Member));
  return Marks;
}

CallNode CallNode::ofAll(const RowStacks &Stacks, uint32_t Table,
                         GraphOrder Order) {
  CallNode Root(Stacks, Order, NoIndex);
  Root.gather(Table, NoIndex, [&](const Trace &Next) -> std::optional<int64_t> {
    if (!Next.Own)
      return std::nullopt;
    return Order == GraphOrder::Caller ? 0 : int64_t(Next.Path.size()) - 1;
  });
  return Root;
}

CallNode CallNode::ofFunction(const RowStacks &Stacks, uint32_t Table,
                              llvm::function_ref<bool(uint32_t)> IsOwn,
                              GraphOrder Order) {
  const std::vector<uint8_t> Marks =
      markClasses(Stacks, &RowStacks::Class::Label, IsOwn);
  CallNode Root(Stacks, Order, NoIndex);
  // Callers are those of the outermost call, and callees those of the
  // innermost. Else recursion would hide both behind the function itself.
  const GraphOrder From =
      Order == GraphOrder::Caller ? GraphOrder::Callee : GraphOrder::Caller;
  Root.gather(Table, NoIndex, [&](const Trace &Next) {
    const std::optional<int64_t> Place =
        firstMarked(Next.Path.frames(), Marks, From);
    return Place ? std::optional(*Place + Root.step()) : std::nullopt;
  });
  return Root;
}

CallNode CallNode::ofRow(const RowStacks &Stacks, RowPlace Row,
                         GraphOrder Order) {
  const std::vector<uint8_t> Marks =
      markClasses(Stacks, &RowStacks::Class::Part,
                  [&](uint32_t Part) { return Part == Row.CodePart; });
  CallNode Root(Stacks, Order, NoIndex);
  const bool OnlyOwn = Row.OnlyOwn && Order == GraphOrder::Callee;
  Root.gather(Row.Table, Row.ContextPart,
              [&](const Trace &Next) -> std::optional<int64_t> {
                const bool IsOwn = Next.Own && Marks[Next.Own.Index];
                if (OnlyOwn && !IsOwn)
                  return std::nullopt;
                const std::optional<int64_t> Place =
                    firstMarked(Next.Path.frames(), Marks, Order);
                // A sampled line need not be that of any frame, where calls are
                // inlined.
                if (!Place && !IsOwn)
                  return std::nullopt;
                return Place.value_or(int64_t(Next.Path.size()) - 1) +
                       (Row.IsFunction ? Root.step() : 0);
              });
  return Root;
}

std::vector<CallNode> &CallNode::children() {
  constexpr size_t Ahead = 16;
  if (Chains.empty())
    return Children;
  const std::vector<Chain> Dealt = std::exchange(Chains, {});
  const std::vector<Trace> &Traces = Stacks->Traced.Traces;
  absl::flat_hash_map<uint32_t, size_t> Places;
  // Neighbours mostly go the same way.
  size_t Last = 0;
  for (size_t I = 0; I < Dealt.size(); ++I) {
    if (I + Ahead < Dealt.size())
      Traces[Dealt[I + Ahead].Trace].Path.prefetch();
    const auto [Trace, Next] = Dealt[I];
    const uint32_t Own = Stacks->Classes[Traces[Trace].Path[Next].Index].Label;
    if (Children.empty() || Children[Last].Label != Own) {
      Last = Places.try_emplace(Own, Children.size()).first->second;
      if (Last == Children.size())
        Children.push_back({*Stacks, Order, Own});
    }
    Children[Last].add(Trace, int64_t(Next) + step());
  }
  std::ranges::sort(Children, [](const CallNode &A, const CallNode &B) {
    return std::tie(B.Cost.Period, A.Label) < std::tie(A.Cost.Period, B.Label);
  });
  return Children;
}

} // namespace llperf
