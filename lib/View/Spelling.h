// Filters as a user would type them, for outputs that say what they show.
#pragma once

#include "View/Filter.h"

namespace llperf {

/// One word for a shell, in quotes if it needs them.
std::string shellWord(std::string_view Text);

/// The options that choose among the samples of one event, such as
/// `--comms app --time +2,+3`. Empty if there are none.
std::string spellFilters(const FilterSettings &Filters, const Query &Selection);

} // namespace llperf
