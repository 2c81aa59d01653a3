// Flame graphs, each one HTML file that needs no network. Profiles must have
// been loaded with askForStacks; hovering shows lines if they were asked for.
#pragma once

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// Names the inputs without their folders, since a page is made to be passed
/// on.
std::string pageTitle(std::span<const std::string> Paths);

/// The page shows one of Events at a time.
void writeFlameGraph(llvm::raw_ostream &Out, const View &Samples,
                     std::span<const EventId> Events, Timings &Timers);

/// A frame as the page shows it. Boxes with equal names are merged.
struct FlameFrame {
  std::string_view Name, Object;
  /// Chooses its colour.
  std::string_view Kind;
  std::string_view File;
  uint32_t Line = 0;
  bool Inlined = false;

  static const char *kindOf(bool InKernel, bool IsJit, bool IsNamed);

  auto operator<=>(const FlameFrame &) const = default;
  template <typename H> friend H AbslHashValue(H State, const FlameFrame &F) {
    return H::combine(std::move(State), F.Name, F.File, F.Line);
  }
};

/// What the traces of one group add to. Groups that agree in all but Scale make
/// one series.
struct FlameGroup {
  const Event *Counted = nullptr;
  /// In a comparison, `baseline` or `candidate`. Else the next two are set.
  std::string_view Side;
  EventId EventIndex;
  const Thread *Task = nullptr;
  /// Multiplies periods: 1 / runs gives the mean cost of a run.
  double Scale = 1;
};

struct FlamePage {
  std::string Title;
  /// In a comparison, `costs` or `shares`.
  std::string_view Compares;
  /// By class, and sorted.
  std::vector<FlameFrame> Frames;
  std::vector<FlameGroup> Groups;
  /// As from sortTraces.
  TraceSet Stacks;
};

void writeFlamePage(llvm::raw_ostream &Out, const FlamePage &Page);

} // namespace llperf
