#pragma once

#include "View/View.h"

namespace llperf {

struct HotAddress {
  /// One of the locations that have the address.
  LocationId Where;
  Weight Cost;
};

/// The sampled addresses of one event, hottest first, down to PercentLimit.
/// With Relative, that is of what the filters keep.
std::vector<HotAddress> findHotAddresses(const View &Samples, EventId Event,
                                         bool Relative, double PercentLimit);

} // namespace llperf
