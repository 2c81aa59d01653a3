#include "Common/Heap.h"

#include "Support/Parallel.h"

#include <malloc.h>

namespace llperf {

// Huge pages would save more faults, but a virtual machine that hands free
// memory back to its host pays more for a fresh one than it saves.
void prepareHeapForProfiles() {
#ifdef __GLIBC__
  constexpr int LargestInHeap = 32 << 20, Growth = 16 << 20;
  // More threads than this would wait for each other in one arena.
  constexpr unsigned MostSharingThreads = 4;
  if (availableCores() <= MostSharingThreads)
    ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, LargestInHeap);
  ::mallopt(M_TRIM_THRESHOLD, 4 * LargestInHeap);
  ::mallopt(M_TOP_PAD, Growth);
#endif
}

} // namespace llperf
