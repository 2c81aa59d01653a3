#pragma once

namespace llperf {

/// Keeps freed memory for reuse. Otherwise each growth of a profile's tables
/// faults in fresh pages. Call it before starting threads.
void prepareHeapForProfiles();

} // namespace llperf
