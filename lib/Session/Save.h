// Making a saved profile from a session's inputs.
#pragma once

#include "Session/Session.h"
#include "View/Filter.h"

namespace llperf {

/// Loads Opened with all that any later view may ask for, and returns the
/// samples that pass Filters, for savedProfileText. Wanted has the CPUs and
/// times to count, and the limit on stacks.
llvm::Expected<Profile> loadForSaving(Session &Opened, Query Wanted,
                                      const FilterSettings &Filters,
                                      const SourceSearch &Sources,
                                      const Runtime &Run);

/// The same for a fleet's store, which keeps less: no code, no lines that a
/// reader can find by build id, and of threads only their names.
llvm::Expected<Profile> loadForStore(Session &Opened, Query Wanted,
                                     const FilterSettings &Filters,
                                     const Runtime &Run);

} // namespace llperf
