#ifndef LLPERF_KEYS_DATAKEYS_H
#define LLPERF_KEYS_DATAKEYS_H

#include "Keys/SortKey.h"

namespace llperf {

/// The sort keys of the memory that samples touched.
std::vector<SortKey> dataKeys();

} // namespace llperf

#endif
