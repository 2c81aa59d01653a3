#pragma once

#include "Requests/Request.h"
#include "Support/Demangle.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"

#include <memory>

namespace llperf::requests {

/// Demangles each name once, for threads that never wait for each other. Names
/// are told apart by where they lie in memory, so the cache must not outlive
/// their modules.
class NameCache {
public:
  /// Each thread brings its own, and keeps it as long as the cache is used.
  using Memory =
      llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, size_t{64} << 10>;

  /// For the names at so many addresses. Past that, some are demangled again.
  NameCache(Dialect Rules, size_t Addresses);

  std::string_view demangled(std::string_view Name, Memory &Store);

  /// The two reads that a known name takes, to be started early in this order.
  void prefetchSlot(const void *Name) const;
  void prefetchText(const void *Name) const;

private:
  struct Entry;

  size_t homeOf(const void *Name) const;

  Spelling Manner;
  unsigned Bits;
  /// From calloc, so that a program without mangled names touches none of it.
  std::unique_ptr<const Entry *[], llvm::FreeDeleter> Slots;
};

} // namespace llperf::requests
