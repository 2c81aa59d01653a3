// Adds up the costs of equal rows, where a row is two ids and a stack. Counting
// samples, merging profiles and projecting them for a view all come to this.
//
// The tables of a large profile are far larger than the processor's cache, and
// one row takes up to five dependent loads. So rows wait in a short queue, and
// each load is begun for the whole queue before any is waited for.
#ifndef LLPERF_PROFILE_STACKCOUNTER_H
#define LLPERF_PROFILE_STACKCOUNTER_H

#include "Profile/Overflow.h"
#include "Profile/Stack.h"
#include "Support/Interner.h"

#include "llvm/Support/xxhash.h"

namespace llperf {

/// Row has four members: two ids, a Stack<FrameId> and a Weight. For one
/// thread.
template <typename Row, typename FrameId> class StackCounter {
public:
  /// Next has no stack yet.
  void count(const Row &Next, std::span<const FrameId> Frames) {
    const auto &[First, Second, NoStack, Cost] = Next;
    uint64_t StackHash = 0;
    if (!Frames.empty()) {
      StackHash = llvm::xxh3_64bits(
          llvm::ArrayRef(reinterpret_cast<const uint8_t *>(Frames.data()),
                         Frames.size_bytes()));
      StackIndex.prefetch(StackHash);
      QueuedFrames.insert(QueuedFrames.end(), Frames.begin(), Frames.end());
    }
    const uint32_t RowHash = absl::Hash<uint64_t>()(
        StackHash ^ First.Index ^ uint64_t(Second.Index) << 32);
    RowIndex.prefetch(RowHash);
    Queue.push_back({Next, RowHash, uint32_t(StackHash), Frames.size()});
    if (Queue.size() == QueueLength)
      flush();
  }

  /// The number of the row that was last counted.
  uint32_t lastRow() {
    flush();
    return LastRow;
  }
  Row &operator[](uint32_t Number) { return Rows[Number]; }

  /// Makes room for that many rows, which may or may not be new.
  void expect(size_t Count) {
    Rows.reserve(std::bit_ceil(Rows.size() + Count));
    RowIndex.reserve(Count);
  }

  /// Ends the counting. The rows' stacks are in Store.
  std::vector<Row> takeRows() {
    flush();
    RowIndex = StackIndex = {};
    Stacks = decltype(Stacks)();
    return std::move(Rows);
  }

  StackStore<FrameId> Store;

private:
  static constexpr size_t QueueLength = 32;

  struct Queued {
    Row Added;
    uint32_t RowHash, StackHash;
    size_t Depth;
    uint32_t LikelyStack = NoIndex;
  };

  Stack<FrameId> intern(std::span<const FrameId> Frames, uint32_t Hash) {
    const uint32_t Number =
        StackIndex.findOrAdd(Hash, Stacks.size(), [&](uint32_t Known) {
          return Stacks[Known].size() == Frames.size() &&
                 std::memcmp(Stacks[Known].begin(), Frames.data(),
                             Frames.size_bytes()) == 0;
        });
    if (Number == Stacks.size())
      Stacks.push_back(Store.add(Frames));
    return Stacks[Number];
  }

  void prefetchQueue() {
    for (Queued &Next : Queue) {
      if (const uint32_t Likely = RowIndex.likelyRow(Next.RowHash);
          Likely != NoIndex) {
        __builtin_prefetch(&Rows[Likely]);
        __builtin_prefetch(&Rows[Likely].Cost.Period);
      }
      if (Next.Depth != 0)
        Next.LikelyStack = StackIndex.likelyRow(Next.StackHash);
      if (Next.LikelyStack != NoIndex)
        __builtin_prefetch(&Stacks[Next.LikelyStack]);
    }
    for (const Queued &Next : Queue)
      if (Next.LikelyStack != NoIndex)
        Stacks[Next.LikelyStack].prefetch();
  }

  void flush() {
    prefetchQueue();
    const FrameId *Frames = QueuedFrames.data();
    for (Queued &Next : Queue) {
      auto &[First, Second, Interned, Cost] = Next.Added;
      if (Next.Depth != 0)
        Interned = intern({Frames, Next.Depth}, Next.StackHash);
      Frames += Next.Depth;
      const auto Key = std::tie(First, Second, Interned);
      LastRow = RowIndex.findOrAdd(Next.RowHash, Rows.size(), [&](uint32_t At) {
        const auto &[A, B, C, Unused] = Rows[At];
        return std::tie(A, B, C) == Key;
      });
      if (LastRow == Rows.size())
        Rows.push_back(Next.Added);
      else
        addSaturating(Rows[LastRow].Cost, Cost);
    }
    Queue.clear();
    QueuedFrames.clear();
  }

  std::vector<Row> Rows;
  std::vector<Stack<FrameId>> Stacks;
  HashIndex RowIndex, StackIndex;
  std::vector<Queued> Queue;
  std::vector<FrameId> QueuedFrames;
  uint32_t LastRow = 0;
};

} // namespace llperf

#endif
