// Filters as a user would type them, for outputs that say what they show.
#pragma once

#include "View/Options.h"

namespace llperf {

/// One word for a shell, in quotes if it needs them.
std::string shellWord(std::string_view Text);

/// The options that choose among the samples of one event, such as
/// `--comms app --time +2,+3`. Empty if there are none.
std::string spellFilters(const FilterSettings &Filters, const Query &Selection);

/// A whole command with those, and with the inputs, the event and the measure.
std::string spellCommand(const std::string &Program,
                         const std::vector<std::string> &Inputs,
                         const FilterSettings &Filters, const Query &Selection);

/// As --sort takes them. Empty for the default ones.
std::string spellKeys(const FieldList &List);
/// The options of perf-hist that shape rows and call graphs, each with a space
/// before it.
std::string spellRows(const ReportOptions &Options);

} // namespace llperf
