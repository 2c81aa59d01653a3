// Finds the slots of a timeline that are unlike the rest.
#pragma once

#include "View/Timeline.h"

namespace llperf {

/// What one label cost in one slot.
struct LabelCost {
  uint32_t Label, Slot;
  uint64_t Self, Total;
};

/// Gives Line its marks. Costs are sorted by label. Of labels that
/// rose alike, the one with the highest Rank is named.
void markOddities(Timeline &Line, const Event &Counted,
                  std::span<const LabelCost> Costs,
                  std::span<const uint64_t> Ranks);

/// Joins the marked slots into episodes.
void findEpisodes(Timeline &Line);

} // namespace llperf
