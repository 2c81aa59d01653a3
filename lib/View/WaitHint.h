#pragma once

#include "Profile/Profile.h"

namespace llperf {

/// For a profile of CPU samples whose program mostly waited: a line that says
/// so, and how to see why. Else nothing.
std::string hintAtWaits(const Profile &Data);

} // namespace llperf
