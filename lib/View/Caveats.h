// What a reader must know to trust a view, for outputs that are passed on
// without the tool's warnings. They name no path of the machine.
#pragma once

#include "View/View.h"

namespace llperf {

struct Caveat {
  /// Stable, for programs: `lost-samples`.
  std::string_view Kind;
  /// The percentage of the event that it affects, if that is known.
  std::optional<double> Share;
  /// A whole sentence, not yet escaped.
  std::string Text;
};

/// Filters is as from spellFilters.
Caveat filterCaveat(const std::string &Filters);
/// With that one too, unless Filters is empty.
std::vector<Caveat> findCaveats(const View &Samples, EventId Event,
                                const std::string &Filters);

} // namespace llperf
