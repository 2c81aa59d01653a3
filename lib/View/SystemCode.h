// Tells a program's own code from what it only uses: the kernel, system
// libraries and headers, and language runtimes.
#pragma once

#include "Keys/Sites.h"

namespace llperf {

/// By site. Markers, such as `[sleeping]`, are not system code.
std::vector<uint8_t> findSystemSites(const Profile &Data,
                                     const SiteTable &Sites);

} // namespace llperf
