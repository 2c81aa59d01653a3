// The chains that a report's call graphs are grown from. As in perf, a row's
// own samples show their whole stacks, and those under it the part from its
// frame on.
//
// That is a chain for nearly every frame of every trace, which would be
// millions. But most frames are too light ever to be drawn, and a chain need
// not be followed past one. So paths are cut at those frames, and the runs in
// between, which repeat far more often than whole paths do, are counted once
// each.
#pragma once

#include "View/CallTree.h"

namespace llperf {

struct ChainSource {
  struct Frame {
    /// NoIndex if it is below the threshold.
    uint32_t Label;
    /// Its code part, or NoIndex if no row with that has a graph.
    uint32_t Part;
    /// Whether chains begin at it as a caller.
    bool Begins;
  };
  /// By class.
  std::vector<Frame> Classes;
  GraphOrder Order;
};

struct RowChains {
  std::vector<std::vector<Chain>> ByRow;
  /// Holds their frames.
  StackStore<ClassId> Frames;
};

/// RowOf gives the row of a group and code part, or NoIndex if it has no graph.
RowChains findChains(TraceSet Traced, const ChainSource &Source, size_t Rows,
                     llvm::function_ref<uint32_t(GroupId, uint32_t Part)> RowOf,
                     Workers Threads);

} // namespace llperf
