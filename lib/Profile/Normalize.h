#ifndef LLPERF_PROFILE_NORMALIZE_H
#define LLPERF_PROFILE_NORMALIZE_H

#include "Profile/Profile.h"

namespace llperf {

/// Drops the locations, objects and threads that nothing refers to, and sorts
/// the rest and the listing, so that no order tells how they were gathered.
void normalize(Profile &Counted);

} // namespace llperf

#endif
