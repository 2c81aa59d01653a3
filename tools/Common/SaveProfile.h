#pragma once

#include "Common/ProfileOptions.h"
#include "Common/Tool.h"

namespace llperf {

/// Adds --with-source, for --format=profile.
void addSaveOptions(CommandLine &Line, SourceSearch &Sources);

/// Loads Opened, and writes the samples that pass Filters as a saved profile.
void saveProfile(Session &Opened, ProfileOptions &Input,
                 const FilterSettings &Filters, const SourceSearch &Sources,
                 Tool &Self);

} // namespace llperf
