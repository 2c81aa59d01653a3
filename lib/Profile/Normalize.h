#ifndef LLPERF_PROFILE_NORMALIZE_H
#define LLPERF_PROFILE_NORMALIZE_H

#include "Profile/Profile.h"

namespace llperf {

/// New holds the new ids by old.
template <typename T>
Id<T> renumbered(Id<T> Old, const std::vector<Id<T>> &New) {
  return Old ? New[Old.Index] : Old;
}

/// Drops the locations, objects and threads that nothing refers to, and sorts
/// the rest and the listing, so that no order tells how they were gathered.
void normalize(Profile &Counted);

} // namespace llperf

#endif
