// Stacks as one tree, in which those that begin alike share their first nodes.
#pragma once

#include "View/View.h"

namespace llperf {

struct StackTree {
  struct Node {
    uint32_t Caller = NoIndex;
    ClassId Frame;
  };

  /// In preorder, with callees sorted by class. The first stands for no frames.
  std::vector<Node> Nodes{{}};
  /// By group of the traces: where its stack ends, or NoIndex if it has none.
  std::vector<uint32_t> NodeOf;

  /// From traces that each have a group of their own, below Groups.
  StackTree(TraceSet Stacks, size_t Groups, Workers Threads);
  /// The whole stacks of a view. NodeOf is then by row of the samples.
  StackTree(const View &Samples, Grouping How);
};

} // namespace llperf
