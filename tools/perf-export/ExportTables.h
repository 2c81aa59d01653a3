// --format=tables
#pragma once

#include "Common/ProfileOptions.h"
#include "Fleet/Tables.h"

namespace llperf {

void addTableOptions(CommandLine &Line, fleet::Labels &Labelled);

/// Adds each input to the store that -o names.
void exportTables(const fleet::Labels &Labelled, ProfileOptions &Input,
                  Tool &Self);

} // namespace llperf
