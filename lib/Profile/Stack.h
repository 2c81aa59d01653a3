// Stacks are runs of frames, stored back to back in large blocks with each
// one's length before it. Walking a stack thus reads one stretch of memory, and
// threads can fill blocks of their own and pool them without copying.
#ifndef LLPERF_PROFILE_STACK_H
#define LLPERF_PROFILE_STACK_H

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace llperf {

/// Refers to frames in a StackStore. FrameId is an Id.
template <typename FrameId> class Stack {
public:
  Stack() = default;
  explicit Stack(const FrameId *Length) : Length(Length) {}

  size_t size() const { return Length ? Length->Index : 0; }
  bool empty() const { return !Length; }
  const FrameId *begin() const { return Length ? Length + 1 : nullptr; }
  const FrameId *end() const { return begin() + size(); }
  FrameId operator[](size_t Depth) const { return Length[1 + Depth]; }
  std::span<const FrameId> frames() const { return {begin(), size()}; }

  /// Fetches a stack of the usual depth into the processor's cache.
  void prefetch() const {
    constexpr size_t InCacheLine = 64 / sizeof(FrameId);
    __builtin_prefetch(Length);
    __builtin_prefetch(reinterpret_cast<const FrameId *>(
        reinterpret_cast<uintptr_t>(Length) + sizeof(FrameId) * InCacheLine));
  }

  /// Whether they are the very same copy.
  bool operator==(const Stack &) const = default;
  template <typename H> friend H AbslHashValue(H State, Stack Frames) {
    return H::combine(std::move(State), Frames.Length);
  }

private:
  const FrameId *Length = nullptr;
};

/// Owns stacks. Copies share them.
template <typename FrameId> class StackStore {
public:
  /// Frames is not empty.
  Stack<FrameId> add(std::span<const FrameId> Frames) {
    constexpr size_t LargestBlock = 1 << 18;
    const size_t Room = Blocks.empty() ? 0 : Blocks.back()->capacity();
    if (Room == 0 || Blocks.back()->size() + Frames.size() >= Room)
      Blocks.emplace_back(std::make_shared<std::vector<FrameId>>())
          ->reserve(
              std::max(std::min(2 * Room, LargestBlock), Frames.size() + 256));
    std::vector<FrameId> &Block = *Blocks.back();
    const Stack<FrameId> Added(&Block.emplace_back(Frames.size()));
    Block.insert(Block.end(), Frames.begin(), Frames.end());
    return Added;
  }

  void adopt(const StackStore &Other) {
    Blocks.insert(Blocks.end(), Other.Blocks.begin(), Other.Blocks.end());
  }

  /// Visit may change the frames.
  template <typename Visitor> void forEachFrame(Visitor Visit) {
    for (const auto &Block : Blocks)
      for (auto Next = Block->begin(); Next != Block->end();)
        for (uint32_t Left = Next++->Index; Left != 0; --Left)
          Visit(*Next++);
  }

private:
  std::vector<std::shared_ptr<std::vector<FrameId>>> Blocks;
};

} // namespace llperf

#endif
