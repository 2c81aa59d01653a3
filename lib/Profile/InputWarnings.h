#pragma once

#include "Profile/Profile.h"
#include "Support/Diagnostics.h"

namespace llperf {

/// Warns of the samples that were lost or damaged, and of what else went wrong
/// while they were read. Data comes from the one file called Name, which may be
/// a recording or its saved profile.
void warnOfInput(const Profile &Data, const std::string &Name,
                 Diagnostics &Diags);

} // namespace llperf
