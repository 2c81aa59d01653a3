// Flame graphs, each one HTML file that needs no network. Profiles must have
// been loaded with askForStacks. Hovering shows lines if they were asked for,
// and a listing gives the page its strip of time.
#pragma once

#include "Export/Common.h"
#include "Support/Timings.h"
#include "View/Listing.h"
#include "View/StackTree.h"

namespace llperf {

/// The page shows one of Events at a time. Filters is as from spellFilters.
void writeFlameGraph(llvm::raw_ostream &Out, const View &Samples,
                     std::span<const EventId> Events, StackRoot Root,
                     const std::string &Filters, Timings &Timers);

/// A frame as the page shows it. Boxes with equal names are merged.
struct FlameFrame {
  std::string_view Name, Object;
  CodeKind Kind = CodeKind::Unknown;
  std::string_view File;
  uint32_t Line = 0;
  bool Inlined = false;

  auto operator<=>(const FlameFrame &) const = default;
  template <typename H> friend H AbslHashValue(H State, const FlameFrame &F) {
    return H::combine(std::move(State), F.Name, F.File, F.Line);
  }
};

/// What some costs belong to. Groups that agree in all but Scale make one
/// series.
struct FlameGroup {
  const Event *Counted = nullptr;
  /// In a comparison, `baseline` or `candidate`. Else the next two are set.
  std::string_view Side;
  EventId EventIndex;
  const Thread *Task = nullptr;
  /// Multiplies periods: 1 / runs gives the mean cost of a run.
  double Scale = 1;
};

struct FlameCost {
  uint32_t Node, Group;
  Weight Cost;
};

struct FlamePage {
  std::string Title;
  /// In a comparison, `costs`, `rates` or `shares`.
  std::string_view Compares;
  /// By class, and sorted.
  std::vector<FlameFrame> Frames;
  std::vector<FlameGroup> Groups;
  std::vector<StackTree::Node> Nodes;
  /// Sorted by node and group, and each pair once.
  std::vector<FlameCost> Costs;
  /// Those again by slot, with their indices as accounts.
  std::vector<SlotCost> OverTime;
  std::optional<TimeSlots> Slots;
  /// What the reader must know, of one event or, with none, of all.
  std::vector<std::pair<EventId, std::string>> Notes;

  /// From parts in any order. Returns the index in Costs of each, or NoIndex
  /// for one that has no node.
  std::vector<uint32_t> setCosts(std::span<const FlameCost> Parts,
                                 Workers Threads);
};

void writeFlamePage(llvm::raw_ostream &Out, const FlamePage &Page);

} // namespace llperf
