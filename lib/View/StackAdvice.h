// Why stacks are cut short, and what would make them whole.
#pragma once

#include "View/View.h"

namespace llperf {

struct StackCause {
  /// Stable, for programs: `depth-limit`.
  std::string_view Code;
  std::string_view Text;
};
StackCause describeCut(StackEnd Why);

/// The object that a stack's end is blamed on.
ObjectId culpritOf(const Profile &Data, const SampleCount &Sample);

/// It fits the culprit's language, and how the event was recorded. Depth is
/// that of the deepest such stack.
std::string remedyForCut(const Profile &Data, EventId Event, StackEnd Why,
                         ObjectId Culprit, size_t Depth);

/// Warns once for each remedy that would mend a share of stacks that matters,
/// but not of the depth limit when the user chose it.
void warnOfCutStacks(const View &Samples, std::span<const EventId> Events,
                     bool DepthWasChosen, Diagnostics &Diags);

} // namespace llperf
