#include "Export/Common.h"

namespace llperf {

std::vector<uint32_t>
mapThreads(const View &Samples, llvm::function_ref<uint32_t(ThreadId)> Number) {
  std::vector<uint32_t> Known(Samples.profile().Threads.size(), NoIndex);
  return Samples.mapContexts([&](const ShownContext &Context) {
    uint32_t &Own = Known[Context.Thread.Index];
    return Own = Own == NoIndex ? Number(Context.Thread) : Own;
  });
}

TraceSet sortedStacks(const View &Samples, Grouping How) {
  How.Paths = Grouping::Frames::All;
  TraceSet Stacks = Samples.trace(How);
  sortTraces(Stacks, Samples.threads());
  return Stacks;
}

const char *periodUnit(const Event &Counted) {
  const bool IsClock = Counted.Name.starts_with("cpu-clock") ||
                       Counted.Name.starts_with("task-clock");
  return IsClock && Counted.WeighedBy.empty() ? "nanoseconds" : "count";
}

} // namespace llperf
