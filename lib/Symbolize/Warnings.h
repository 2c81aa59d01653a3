#ifndef LLPERF_SYMBOLIZE_WARNINGS_H
#define LLPERF_SYMBOLIZE_WARNINGS_H

#include "Profile/Profile.h"
#include "Support/Runtime.h"

namespace llperf {

/// Warns of what is wrong with the objects' files, and then of names that are
/// missing or doubtful: worst first, and only a few for each cause. It needs
/// only the profile, so a saved one warns as its recording did.
void warnOfNames(const Profile &Named, const Runtime &Run);

} // namespace llperf

#endif
