#include "View/Traces.h"

#include "Support/ParallelSort.h"

namespace llperf {

TraceSet
collectTraces(Workers Threads, size_t Size,
              llvm::function_ref<void(size_t, size_t, TraceCounter &)> Count) {
  Threads = Threads.atMost(Size / RowsWorthAThread);
  std::vector<TraceSet> Parts(Threads.count());
  parallelRanges(Threads, Size, [&](unsigned Part, size_t First, size_t End) {
    TraceCounter Counter;
    Count(First, End, Counter);
    Parts[Part].Traces = Counter.takeRows();
    Parts[Part].Paths = std::move(Counter.Store);
  });
  TraceSet All;
  for (TraceSet &Part : Parts) {
    appendAll(All.Traces, std::move(Part.Traces));
    All.Paths.adopt(Part.Paths);
  }
  return All;
}

static std::strong_ordering compare(const Trace &A, const Trace &B) {
  const auto Order = std::lexicographical_compare_three_way(
      A.Path.begin(), A.Path.end(), B.Path.begin(), B.Path.end());
  return Order != 0 ? Order : A.Group <=> B.Group;
}

void sortTraces(TraceSet &Set, Workers Threads) {
  std::vector<Trace> &Traces = Set.Traces;
  parallelSort(Threads, Traces, [](const Trace &A, const Trace &B) {
    return compare(A, B) < 0;
  });
  size_t Kept = 0;
  for (const Trace &Next : Traces)
    if (Kept != 0 && compare(Traces[Kept - 1], Next) == 0)
      Traces[Kept - 1].Cost += Next.Cost;
    else
      Traces[Kept++] = Next;
  Traces.resize(Kept);
}

} // namespace llperf
