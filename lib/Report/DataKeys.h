#ifndef LLPERF_REPORT_DATAKEYS_H
#define LLPERF_REPORT_DATAKEYS_H

#include "Report/SortKey.h"

namespace llperf {

/// The sort keys of the memory that samples touched.
std::vector<SortKey> dataKeys();

} // namespace llperf

#endif
