// Memory in huge pages. Faulting in small ones would take a third as long again
// as inflating into them.
#pragma once

#include "llvm/ADT/STLExtras.h"

#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

namespace llperf::dwarf {

using Pages = std::unique_ptr<char, llvm::FreeDeleter>;

/// Uninitialised, and not resident until written. Null if refused.
Pages allocatePages(size_t Size);

constexpr size_t HugePage = 2 << 20;

/// Makes pages resident without touching what they hold, so that another thread
/// may be writing them. Does nothing before Linux 5.14.
void populatePages(std::span<char> Range);

/// Holds what is kept until the DebugInfo goes. Safe on any thread.
class Arena {
public:
  template <typename T> std::span<T> copy(std::span<const T> Items) {
    T *Start = allocate<T>(Items.size());
    std::uninitialized_copy(Items.begin(), Items.end(), Start);
    return {Start, Items.size()};
  }

  template <typename T> std::span<T> make(size_t Count) {
    T *Start = allocate<T>(Count);
    std::uninitialized_value_construct_n(Start, Count);
    return {Start, Count};
  }

private:
  static constexpr size_t Alignment = 8;

  template <typename T> T *allocate(size_t Count) {
    static_assert(std::is_trivially_destructible_v<T> &&
                  alignof(T) <= Alignment);
    return static_cast<T *>(allocateBytes(Count * sizeof(T)));
  }
  void *allocateBytes(size_t Size);

  std::mutex Lock;
  std::vector<Pages> Slabs;
  std::span<char> Free;
  size_t Total = 0;
};

} // namespace llperf::dwarf
