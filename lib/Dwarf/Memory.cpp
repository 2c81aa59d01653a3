#include "Dwarf/Memory.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

#include <cstdlib>
#include <sys/mman.h>

namespace llperf::dwarf {

Pages allocatePages(size_t Size) {
  if (Size < HugePage / 2)
    return Pages(static_cast<char *>(std::malloc(Size)));
  Size = llvm::alignTo(Size, HugePage);
  Pages Result(static_cast<char *>(std::aligned_alloc(HugePage, Size)));
  if (Result)
    madvise(Result.get(), Size, MADV_HUGEPAGE);
  return Result;
}

void populatePages([[maybe_unused]] std::span<char> Range) {
#ifdef MADV_POPULATE_WRITE
  madvise(Range.data(), Range.size(), MADV_POPULATE_WRITE);
#endif
}

void *Arena::allocateBytes(size_t Size) {
  Size = llvm::alignTo(Size, Alignment);
  std::lock_guard Guard(Lock);
  if (Size > Free.size()) {
    // Small at first, since a session holds many files that are barely read.
    size_t Usual = Total < HugePage / 8 ? HugePage / 32 : HugePage;
    size_t SlabSize = llvm::alignTo(Size, Usual);
    Slabs.push_back(allocatePages(SlabSize));
    if (!Slabs.back())
      llvm::report_bad_alloc_error("no memory for debug information");
    Free = {Slabs.back().get(), SlabSize};
    Total += SlabSize;
  }
  void *Start = Free.data();
  Free = Free.subspan(Size);
  return Start;
}

} // namespace llperf::dwarf
