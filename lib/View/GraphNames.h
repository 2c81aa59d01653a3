#pragma once

#include "View/View.h"

namespace llperf {

/// The name of each of the view's functions, for one graph of the events'
/// stacks. A Rust name has its hash only if a function that it looks like is
/// called from the same stack.
std::vector<std::string> namesForGraph(const View &Samples,
                                       std::span<const EventId> Events);

} // namespace llperf
