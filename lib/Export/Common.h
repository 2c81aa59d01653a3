// What the formats of stacks have in common.
#pragma once

#include "View/View.h"

#include <numeric>

namespace llperf {

/// Sorts the values of an Interner, and changes Numbers to their new places. So
/// comparing numbers compares the values, whatever order they came in.
template <typename T>
std::vector<T>
sortValues(Interner<T> Distinct,
           std::initializer_list<std::vector<uint32_t> *> Numbers) {
  std::vector<T> Values = std::move(Distinct).take(), Sorted;
  std::vector<uint32_t> Order(Values.size()), Places(Values.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](uint32_t I) -> T & { return Values[I]; });
  for (const uint32_t Old : Order) {
    Places[Old] = Sorted.size();
    Sorted.push_back(std::move(Values[Old]));
  }
  for (std::vector<uint32_t> *List : Numbers)
    for (uint32_t &Number : *List)
      Number = Number == NoIndex ? NoIndex : Places[Number];
  return Sorted;
}

/// For Grouping. Number is asked once for each thread that has samples to show.
std::vector<uint32_t> mapThreads(const View &Samples, auto Number) {
  std::vector<uint32_t> Known(Samples.profile().Threads.size(), NoIndex);
  return Samples.mapContexts([&](const ShownContext &Context) {
    uint32_t &Own = Known[Context.Thread.Index];
    return Own = Own == NoIndex ? Number(Context.Thread) : Own;
  });
}

/// The whole stacks of a view, in order, each once for each of its groups.
inline TraceSet sortedStacks(const View &Samples, Grouping How) {
  How.Paths = Grouping::Frames::All;
  TraceSet Stacks = Samples.trace(How);
  sortTraces(Stacks, Samples.threads());
  return Stacks;
}

/// What an event's periods measure, in pprof's words.
inline const char *periodUnit(const Event &Counted) {
  const bool IsClock = Counted.Measured != TimeMeasure::None ||
                       Counted.Name.starts_with("cpu-clock") ||
                       Counted.Name.starts_with("task-clock") ||
                       Counted.Name.starts_with("offcpu-time");
  return IsClock && Counted.WeighedBy.empty() ? "nanoseconds" : "count";
}

} // namespace llperf
