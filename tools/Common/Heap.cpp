#include "Common/Heap.h"

#include "Support/Parallel.h"

#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace llperf {

void prepareHeapForProfiles() {
#ifdef __GLIBC__
  constexpr int LargestInHeap = 32 << 20, FirstHeap = 128 << 20;
  constexpr int LaterGrowth = 4 << 20;
  constexpr uintptr_t HugePage = 2 << 20;
  // More threads than this would wait for each other in one arena.
  constexpr unsigned MostSharingThreads = 4;
  if (availableCores() <= MostSharingThreads)
    ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, LargestInHeap);
  ::mallopt(M_TRIM_THRESHOLD, 2 * FirstHeap);

  // Pages count only once they are touched, so reserving them costs nothing.
  ::mallopt(M_TOP_PAD, FirstHeap);
  char *Start = static_cast<char *>(::sbrk(0));
  void *volatile Growth = std::malloc(HugePage);
  Start += -reinterpret_cast<uintptr_t>(Start) % HugePage;
  if (char *End = static_cast<char *>(::sbrk(0)); Start < End)
    ::madvise(Start, End - Start, MADV_HUGEPAGE);
  std::free(Growth);
  ::mallopt(M_TOP_PAD, LaterGrowth);
#endif
}

} // namespace llperf
