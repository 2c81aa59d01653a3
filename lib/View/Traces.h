// Samples as one view tells them apart. There are usually far fewer traces than
// samples, since most views look at functions and not at addresses.
#pragma once

#include "Profile/Profile.h"
#include "Support/Interner.h"
#include "Support/Parallel.h"

namespace llperf {

/// The numbers that a Grouping gives to contexts and to sites.
using GroupId = Id<struct Group>;
using ClassId = Id<struct SiteClass>;

struct Trace {
  GroupId Group;
  /// The sampled code. Nothing where the filters keep only its callers.
  ClassId Own;
  /// Outermost first, with inlined frames and the root of a truncated stack.
  Stack<ClassId> Path;
  Weight Cost;
};

/// The cost of one trace may be spread over several copies, in any order.
struct TraceSet {
  std::vector<Trace> Traces;
  StackStore<ClassId> Paths;
};

constexpr size_t RowsWorthAThread = 8192;

/// Has Collect go through the indices below Size, a range for each thread.
TraceSet collectTraces(
    Workers Threads, size_t Size,
    llvm::function_ref<void(size_t First, size_t End, TraceSet &)> Collect);

/// Sorts by path and then group, and joins the traces that are equal in those.
void sortTraces(TraceSet &Set, Workers Threads);

/// The two steps of that, for those who use each bucket while it is at hand.
/// Buckets are in order, and sorting one leaves a part of it.
std::vector<std::span<Trace>> dealTraces(TraceSet &Set, Workers Threads);
std::span<Trace> sortBucket(std::span<Trace> Bucket);

} // namespace llperf
