#include "View/StackTree.h"

namespace llperf {

StackTree::StackTree(TraceSet Stacks, size_t Groups, Workers Threads)
    : NodeOf(Groups, NoIndex) {
  sortTraces(Stacks, Threads);
  // The nodes of the last path, from the root.
  std::vector<uint32_t> Open{0};
  Stack<ClassId> Last;
  for (const Trace &Next : Stacks.Traces) {
    const ClassId *New = std::ranges::mismatch(Next.Path, Last).in1;
    Last = Next.Path;
    Open.resize(1 + (New - Last.begin()));
    for (const ClassId Frame : std::span(New, Last.end())) {
      Nodes.push_back({Open.back(), Frame});
      Open.push_back(Nodes.size() - 1);
    }
    NodeOf[Next.Group.Index] = Open.back();
  }
}

static TraceSet traceEachRow(const View &Samples, Grouping &How) {
  How.Paths = Grouping::Frames::All;
  How.ByRow = true;
  return Samples.trace(How);
}

StackTree::StackTree(const View &Samples, Grouping How)
    : StackTree(traceEachRow(Samples, How), Samples.profile().Samples.size(),
                Samples.threads()) {}

} // namespace llperf
