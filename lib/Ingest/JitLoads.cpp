#include "Ingest/JitLoads.h"

#include <algorithm>

namespace llperf {

constexpr uint64_t BlockSize = 4096;
/// Past this, sizes must be damaged, and indexing them would cost too much.
constexpr uint64_t MostEntriesForEach = 64;

JitLoads::JitLoads(std::span<const JitFunction> Functions, bool Complete) {
  uint64_t Budget = (Functions.size() + 1024) * MostEntriesForEach;
  for (const JitFunction &Function : Functions) {
    uint64_t First = Function.Start.Value / BlockSize;
    uint64_t Count = Function.Size / BlockSize + 2;
    if (Count > Budget) {
      *this = {};
      return;
    }
    Budget -= Count;
    for (uint64_t Block = First; Block < First + Count; ++Block)
      Blocks[Block].push_back(
          {Function.Start, Function.Size, Function.LoadedAt});
    KnownUntil =
        Complete ? UINT64_MAX : std::max(KnownUntil, Function.LoadedAt);
  }
  for (auto &[Block, Loads] : Blocks)
    std::stable_sort(Loads.begin(), Loads.end(),
                     [](auto &A, auto &B) { return A.Time < B.Time; });
}

uint64_t JitLoads::standIn(RuntimeAddress Where, uint64_t Time) const {
  // Zero would mean that the time is unknown.
  constexpr uint64_t Earliest = 1;
  if (Time >= KnownUntil)
    return Time;
  auto Block = Blocks.find(Where.Value / BlockSize);
  if (Block == Blocks.end())
    return Earliest;
  const std::vector<Load> &Loads = Block->second;
  auto Next = std::partition_point(Loads.begin(), Loads.end(),
                                   [&](auto &L) { return L.Time <= Time; });
  while (Next != Loads.begin())
    if (--Next; Where - Next->Start < Next->Size)
      return std::max(Next->Time, Earliest);
  return Earliest;
}

} // namespace llperf
