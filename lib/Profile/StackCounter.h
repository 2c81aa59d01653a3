// Adds up the costs of equal rows, where a row is two ids and a stack. Counting
// samples, merging profiles and growing call graphs all come to this.
//
// The tables of a large profile are far larger than the processor's cache, and
// one row takes up to five dependent loads. So rows wait in a short queue, and
// each load is begun for the whole queue before any is waited for.
#pragma once

#include "Profile/Overflow.h"
#include "Profile/Stack.h"
#include "Support/Interner.h"

#include "llvm/Support/xxhash.h"

#include <numeric>

namespace llperf {

/// Row has four members: two ids, a Stack<FrameId> and a Weight. For one
/// thread.
template <typename Row, typename FrameId> class StackCounter {
public:
  /// Frames takes the place of Next's stack.
  [[gnu::always_inline]] void count(const Row &Next,
                                    std::span<const FrameId> Frames) {
    const auto &[First, Second, NoStack, Cost] = Next;
    uint64_t StackHash = 0;
    if (!Frames.empty()) {
      StackHash = llvm::xxh3_64bits(
          llvm::ArrayRef(reinterpret_cast<const uint8_t *>(Frames.data()),
                         Frames.size_bytes()));
      if (QueuedFrames.size() < QueuedDepth + Frames.size())
        QueuedFrames.resize(QueuedDepth + Frames.size());
      std::memcpy(&QueuedFrames[QueuedDepth], Frames.data(),
                  Frames.size_bytes());
      QueuedDepth += Frames.size();
    }
    const uint32_t RowHash = absl::Hash<uint64_t>()(
        StackHash ^ First.Index ^ uint64_t(Second.Index) << 32);
    Queue[Waiting++] = {Next, RowHash, uint32_t(StackHash), Frames.size()};
    if (Waiting == Queue.size())
      flush();
  }

  /// The number of the row that was last counted.
  uint32_t lastRow() {
    flush();
    return LastRow;
  }
  size_t rows() {
    flush();
    return Rows.size();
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
    return std::move(Rows);
  }
  /// After that: for each row, its place in an order in which the rows of a
  /// stack stand together, and stacks as they are stored.
  std::vector<uint32_t> takePlaces(size_t RowCount) {
    std::vector<uint32_t> Next(Stacks.size());
    StackOfRow.resize(RowCount);
    for (const uint32_t Number : StackOfRow)
      ++Next[Number];
    std::exclusive_scan(Next.begin(), Next.end(), Next.begin(), 0U);
    for (uint32_t &Number : StackOfRow)
      Number = Next[Number]++;
    return std::move(StackOfRow);
  }

  StackStore<FrameId> Store;

private:
  struct Queued {
    Row Added;
    uint32_t RowHash, StackHash;
    size_t Depth;
    uint32_t LikelyStack = NoIndex;
  };

  uint32_t intern(std::span<const FrameId> Frames, uint32_t Hash) {
    const uint32_t Number =
        StackIndex.findOrAdd(Hash, Stacks.size(), [&](uint32_t Known) {
          return Stacks[Known].size() == Frames.size() &&
                 std::memcmp(Stacks[Known].begin(), Frames.data(),
                             Frames.size_bytes()) == 0;
        });
    if (Number == Stacks.size())
      Stacks.push_back(Store.add(Frames));
    return Number;
  }

  void prefetchQueue() {
    for (const Queued &Next : std::span(Queue).first(Waiting)) {
      RowIndex.prefetch(Next.RowHash);
      StackIndex.prefetch(Next.StackHash);
    }
    for (Queued &Next : std::span(Queue).first(Waiting)) {
      if (const uint32_t Likely = RowIndex.likelyRow(Next.RowHash);
          Likely != NoIndex) {
        llperf::prefetch(&Rows[Likely]);
        llperf::prefetch(&Rows[Likely].Cost.Period);
      }
      if (Next.Depth != 0)
        Next.LikelyStack = StackIndex.likelyRow(Next.StackHash);
      if (Next.LikelyStack != NoIndex)
        llperf::prefetch(&Stacks[Next.LikelyStack]);
    }
    for (const Queued &Next : std::span(Queue).first(Waiting))
      if (Next.LikelyStack != NoIndex)
        Stacks[Next.LikelyStack].prefetch();
  }

  void addRow(const Row &Added, uint32_t StackNumber) {
    // Room that is never touched is free, and copying to new room is not.
    constexpr size_t Large = 1 << 21;
    if (Rows.size() == Rows.capacity() && Rows.size() < Large)
      Rows.reserve(std::min(8 * Rows.size(), Large));
    Rows.push_back(Added);
    if (StackNumber != 0) {
      StackOfRow.resize(Rows.size());
      StackOfRow.back() = StackNumber;
    }
  }

  void flush() {
    prefetchQueue();
    const FrameId *Frames = QueuedFrames.data();
    for (Queued &Next : std::span(Queue).first(Waiting)) {
      auto &[First, Second, Interned, Cost] = Next.Added;
      const uint32_t Number =
          Next.Depth == 0 ? 0 : intern({Frames, Next.Depth}, Next.StackHash);
      Interned = Stacks[Number];
      Frames += Next.Depth;
      const auto Key = std::tie(First, Second, Interned);
      LastRow = RowIndex.findOrAdd(Next.RowHash, Rows.size(), [&](uint32_t At) {
        const auto &[A, B, C, Unused] = Rows[At];
        return std::tie(A, B, C) == Key;
      });
      if (LastRow == Rows.size())
        addRow(Next.Added, Number);
      else
        addSaturating(Rows[LastRow].Cost, Cost);
    }
    Waiting = QueuedDepth = 0;
  }

  std::vector<Row> Rows;
  /// The first is empty.
  std::vector<Stack<FrameId>> Stacks{Stack<FrameId>()};
  /// As far as the last row that has one.
  std::vector<uint32_t> StackOfRow;
  HashIndex RowIndex, StackIndex;
  std::array<Queued, 64> Queue;
  std::vector<FrameId> QueuedFrames;
  size_t Waiting = 0, QueuedDepth = 0;
  uint32_t LastRow = 0;
};

} // namespace llperf
