// Stacks are runs of frames, stored back to back in large blocks with each
// one's length before it. Walking a stack thus reads one stretch of memory, and
// threads can fill blocks of their own and pool them without copying.
#pragma once

#include "Support/Prefetch.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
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
    llperf::prefetch(Length);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the block.
    llperf::prefetch(reinterpret_cast<const FrameId *>(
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

/// Owns stacks. Copies share them, so add to only one.
template <typename FrameId> class StackStore {
public:
  Stack<FrameId> add(std::span<const FrameId> Frames) {
    if (Frames.empty())
      return {};
    constexpr size_t LargestBlock = 1 << 18;
    if (Blocks.empty() ||
        Blocks.back().Used + Frames.size() >= Blocks.back().Room) {
      const size_t Room = std::max(
          std::min(Blocks.empty() ? 0 : 2 * Blocks.back().Room, LargestBlock),
          Frames.size() + 256);
      Blocks.push_back({{std::allocator<FrameId>().allocate(Room),
                         [Room](FrameId *Start) {
                           std::allocator<FrameId>().deallocate(Start, Room);
                         }},
                        Room});
    }
    FrameId *const Length = Blocks.back().Start.get() + Blocks.back().Used;
    std::construct_at(Length, Frames.size());
    std::memcpy(Length + 1, Frames.data(), Frames.size_bytes());
    Blocks.back().Used += 1 + Frames.size();
    return Stack<FrameId>(Length);
  }

  void adopt(const StackStore &Other) {
    Blocks.insert(Blocks.end(), Other.Blocks.begin(), Other.Blocks.end());
  }

  /// Visit may change the frames.
  template <typename Visitor> void forEachFrame(Visitor Visit) {
    for (const auto &[Start, Room, Used] : Blocks)
      for (FrameId *Next = Start.get(), *End = Next + Used; Next != End;)
        for (uint32_t Left = Next++->Index; Left != 0; --Left)
          Visit(*Next++);
  }

private:
  struct Block {
    std::shared_ptr<FrameId> Start;
    size_t Room, Used = 0;
  };

  std::vector<Block> Blocks;
};

} // namespace llperf
