#pragma once

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// Adds what the format needs to Wanted, which has the filters' needs already.
/// Fails if the samples have no times.
llvm::Error askForFirefox(const FilterSettings &Filters, const Profile &Headers,
                          std::span<const EventId> Events, Query &Wanted);

/// The Firefox Profiler's processed format. Filters is as from spellFilters.
void writeFirefox(llvm::raw_ostream &Out, const View &Samples,
                  std::span<const EventId> Events, const std::string &Filters,
                  Timings &Timers);

} // namespace llperf
