#include "Export/FlameGraph.h"

#include "Export/Common.h"
#include "Profile/Markers.h"
#include "Support/Counted.h"
#include "View/GraphNames.h"

#include "llvm/Support/Path.h"

namespace llperf {

static FlameFrame frameAt(const View &Samples, SiteId Which,
                          std::string_view Name) {
  const Profile &Data = Samples.profile();
  const Site &At = Samples.sites()[Which];
  if (!At.Where)
    return {.Name = Name, .Kind = "unknown"};
  const Location &Where = Data.Locations[At.Where];
  const MappedObject &Object = Data.Objects[Where.Object];
  if (Object.isMarker())
    return {.Name = Name,
            .Kind = marker::isOfWait(Object.Name) ? "wait" : "unknown"};
  const bool HasLine = At.Source && At.Source->File;
  return {Name,
          Object.Name,
          FlameFrame::kindOf(Where.Mode == CpuMode::Kernel ||
                                 Where.Mode == CpuMode::GuestKernel,
                             Object.Kind == ObjectKind::Jit,
                             !Samples.sites().functionName(Which).empty() &&
                                 Where.Reason == Unresolved::No),
          HasLine ? Data.Strings[At.Source->File] : std::string_view(),
          HasLine ? At.Source->Line : 0,
          At.Inlined};
}

const char *FlameFrame::kindOf(bool InKernel, bool IsJit, bool IsNamed) {
  return InKernel ? "kernel" : IsJit ? "jit" : IsNamed ? "user" : "unknown";
}

std::string pageTitle(std::span<const std::string> Paths) {
  if (Paths.empty())
    return "";
  return firstOf(llvm::sys::path::filename(Paths.front()).str(), Paths.size());
}

void writeFlameGraph(llvm::raw_ostream &Out, const View &Samples,
                     std::span<const EventId> Events, Timings &Timers) {
  const Timings::Scope Pass(Timers, "flame graph");
  const Profile &Data = Samples.profile();
  const SiteTable &Sites = Samples.sites();
  std::vector<std::string> Paths;
  for (const RecordingInfo &Input : Data.Inputs)
    Paths.push_back(Input.Path);
  const std::vector<std::string> Names = namesForGraph(Samples, Events);
  FlamePage Page{pageTitle(Paths)};

  const std::vector<uint32_t> Places = Samples.groupByEvent(Events);
  Interner<std::tuple<EventId, std::string_view, int32_t>> Series;
  Grouping How{Samples.mapContexts([&](const ShownContext &Of) {
    const Thread &Task = Data.Threads[Of.Thread];
    const uint32_t Number = Series({Of.Event, Task.Comm, Task.Tid});
    if (Number == Page.Groups.size())
      Page.Groups.push_back({&Data.Events[Of.Event], "", Of.Event, &Task});
    return Number;
  })};
  for (const auto &[Group, Place] : llvm::zip(How.GroupOfContext, Places))
    Group = Place == NoIndex ? NoIndex : Group;

  Interner<FlameFrame> Frames;
  How.ClassOfSite = Sites.map(/*ByAddress=*/true, [&](SiteId Which) {
    return Frames(frameAt(Samples, Which, Names[Sites.functionOf(Which)]));
  });
  How.RootOfContext = mapThreads(Samples, [&](ThreadId Task) {
    return Frames({.Name = Data.Threads[Task].Comm, .Kind = "thread"});
  });
  Page.Frames =
      sortValues(std::move(Frames), {&How.ClassOfSite, &How.RootOfContext});
  Page.Stacks = sortedStacks(Samples, std::move(How));
  writeFlamePage(Out, Page);
}

} // namespace llperf
