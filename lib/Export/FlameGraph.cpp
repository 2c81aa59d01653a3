#include "Export/FlameGraph.h"

#include "Support/ParallelSort.h"
#include "View/Caveats.h"
#include "View/GraphNames.h"
#include "View/Timeline.h"

namespace llperf {

static FlameFrame frameAt(const View &Samples, SiteId Which,
                          std::string_view Name) {
  const Profile &Data = Samples.profile();
  const Site &At = Samples.sites()[Which];
  FlameFrame Frame{.Name = Name, .Kind = kindOfSite(Samples, Which)};
  if (!At.Where)
    return Frame;
  const MappedObject &Object = Data.Objects[Data.Locations[At.Where].Object];
  if (!Object.isMarker())
    Frame.Object = Object.Name;
  if (At.Source && At.Source->File) {
    Frame.File = Data.Strings[At.Source->File];
    Frame.Line = At.Source->Line;
  }
  Frame.Inlined = At.Inlined;
  return Frame;
}

std::vector<uint32_t> FlamePage::setCosts(std::span<const FlameCost> Parts,
                                          Workers Threads) {
  std::vector<std::array<uint32_t, 3>> Order;
  for (uint32_t I = 0; I < Parts.size(); ++I)
    if (Parts[I].Node != NoIndex)
      Order.push_back({Parts[I].Node, Parts[I].Group, I});
  parallelSort(Threads, Order, std::less());
  std::vector<uint32_t> Places(Parts.size(), NoIndex);
  for (const auto &[Node, Group, Part] : Order) {
    if (Costs.empty() || Costs.back().Node != Node ||
        Costs.back().Group != Group)
      Costs.push_back({Node, Group});
    Costs.back().Cost += Parts[Part].Cost;
    Places[Part] = Costs.size() - 1;
  }
  return Places;
}

/// The page holds a cost for each stack in each slot, so it gets the narrowest
/// slots whose costs fit in about 1.5 MB, or in what the stacks take anyway.
static void addTime(const Profile &Data, const Event &First,
                    std::span<const uint32_t> CostOfRow, FlamePage &Page) {
  constexpr size_t MostSlots = 600, FewestSlots = 100, Bytes = 1'500'000;
  // A clock's samples have one period, which need not be repeated.
  const size_t BytesOfCost =
      First.isClock() && First.Measured == TimeMeasure::None ? 3 : 7;
  const size_t Room =
      std::max(Bytes, 4 * Page.Nodes.size() + 10 * Page.Costs.size()) /
      BytesOfCost;
  const Intervals Times = recordedTimes(Data);
  for (uint64_t Narrowest = narrowestSlot(First) / 2; !Times.empty();
       Narrowest = Page.Slots->Width + 1) {
    Page.Slots = TimeSlots::atMost(MostSlots, Times, Narrowest);
    Page.OverTime = addUpOverTime(Data, CostOfRow, *Page.Slots);
    if (Page.OverTime.size() <= Room || Page.Slots->size() <= FewestSlots)
      break;
  }
}

void writeFlameGraph(llvm::raw_ostream &Out, const View &Samples,
                     std::span<const EventId> Events, StackRoot Root,
                     const std::string &Filters, Timings &Timers) {
  const Timings::Scope Pass(Timers, "flame graph");
  const Profile &Data = Samples.profile();
  const SiteTable &Sites = Samples.sites();
  const std::vector<std::string> Names = namesForGraph(Samples, Events);
  FlamePage Page{exportTitle(Data)};
  for (const EventId Event : Events)
    for (Caveat &Next : findCaveats(Samples, Event, Filters))
      Page.Notes.emplace_back(Event, std::move(Next.Text));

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
  std::set<std::string> Roots;
  How.RootOfContext = mapRoots(Samples, Root, [&](const std::string &Text) {
    return Frames(
        {.Name = *Roots.insert(Text).first, .Kind = CodeKind::Thread});
  });
  Page.Frames =
      sortValues(std::move(Frames), {&How.ClassOfSite, &How.RootOfContext});
  StackTree Tree(Samples, How);
  std::vector<FlameCost> Rows;
  Rows.reserve(Tree.NodeOf.size());
  for (const auto [Row, Node] : llvm::enumerate(Tree.NodeOf))
    Rows.push_back({Node, How.GroupOfContext[Samples.shownContext(Row)],
                    Samples.cost(Row)});
  const std::vector<uint32_t> CostOfRow =
      Page.setCosts(Rows, Samples.threads());
  Page.Nodes = std::move(Tree.Nodes);
  if (!Data.Listing.empty() && !Events.empty())
    addTime(Data, Data.Events[Events.front()], CostOfRow, Page);
  writeFlamePage(Out, Page);
}

} // namespace llperf
