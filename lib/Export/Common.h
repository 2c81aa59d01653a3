// What the formats of stacks have in common.
#pragma once

#include "Profile/Markers.h"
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

/// What stands above the frames of a stack.
enum class StackRoot : uint8_t { Comm, Thread, Process, None };

/// A RootOfContext, from a Number for each root's text. Threads and processes
/// are named as by stackcollapse-perf.pl, and by their last names, so that one
/// that was renamed is whole.
std::vector<uint32_t> mapRoots(const View &Samples, StackRoot Root,
                               auto Number) {
  if (Root == StackRoot::None)
    return {};
  return mapThreads(Samples, [&](ThreadId Which) {
    const Thread &Task = Samples.profile().Threads[Which];
    const std::string Pid = "-" + std::to_string(Task.Pid);
    return Number(Root == StackRoot::Comm ? Task.Comm
                  : Root == StackRoot::Process
                      ? Task.ProcessComm + Pid
                      : Task.LastComm + Pid + "/" + std::to_string(Task.Tid));
  });
}

/// It chooses a frame's colour.
enum class CodeKind : uint8_t { User, Kernel, Jit, Wait, Unknown, Thread };

inline CodeKind kindOfCode(bool InKernel, bool IsJit, bool IsNamed) {
  using enum CodeKind;
  return InKernel ? Kernel : IsJit ? Jit : IsNamed ? User : Unknown;
}

inline CodeKind kindOfSite(const View &Samples, SiteId Which) {
  const Profile &Data = Samples.profile();
  const LocationId At = Samples.sites()[Which].Where;
  if (!At)
    return CodeKind::Unknown;
  const Location &Where = Data.Locations[At];
  const MappedObject &Object = Data.Objects[Where.Object];
  if (Object.isMarker())
    return marker::isOfWait(Object.Name) ? CodeKind::Wait : CodeKind::Unknown;
  return kindOfCode(Where.Mode == CpuMode::Kernel ||
                        Where.Mode == CpuMode::GuestKernel,
                    Object.Kind == ObjectKind::Jit,
                    !Samples.sites().functionName(Which).empty() &&
                        Where.Reason == Unresolved::No);
}

/// Names the inputs without their folders, since an export is made to be passed
/// on.
std::string exportTitle(std::span<const std::string> Paths);
std::string exportTitle(const Profile &Data);

/// The whole stacks of a view, in order, each once for each of its groups.
inline TraceSet sortedStacks(const View &Samples, Grouping How) {
  How.Paths = Grouping::Frames::All;
  TraceSet Stacks = Samples.trace(How);
  sortTraces(Stacks, Samples.threads());
  return Stacks;
}

/// What an event's periods measure, in pprof's words.
inline const char *periodUnit(const Event &Counted) {
  return Counted.isClock() ? "nanoseconds" : "count";
}

} // namespace llperf
