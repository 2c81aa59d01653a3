#ifndef LLPERF_COMMON_HEAP_H
#define LLPERF_COMMON_HEAP_H

namespace llperf {

/// Puts the heap in huge pages, and keeps freed memory for reuse. Growing a
/// profile's tables in small pages takes a quarter of a flat report's time.
/// Call it before starting threads.
void prepareHeapForProfiles();

} // namespace llperf

#endif
