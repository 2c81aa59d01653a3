#include "Dwarf/RangeMap.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace llperf::dwarf {

RangeMap::RangeMap(std::vector<Range> Ranges, std::vector<Range> *Hidden) {
  std::ranges::sort(Ranges, {}, &Range::Low);
  auto Overlap = [](const Range &A, const Range &B) { return A.High > B.Low; };
  if (std::ranges::adjacent_find(Ranges, Overlap) == Ranges.end()) {
    Disjoint = std::move(Ranges);
    return;
  }

  using ValueAndIndex = std::pair<uint64_t, size_t>;
  std::priority_queue<ValueAndIndex, std::vector<ValueAndIndex>, std::greater<>>
      Open;
  std::vector<uint64_t> BytesWon(Ranges.size());
  uint64_t Position = 0;
  for (size_t Next = 0; Next < Ranges.size() || !Open.empty();) {
    if (Open.empty())
      Position = Ranges[Next].Low;
    for (; Next < Ranges.size() && Ranges[Next].Low <= Position; ++Next)
      Open.emplace(Ranges[Next].Value, Next);
    auto [Value, Index] = Open.top();
    uint64_t End = Ranges[Index].High;
    if (End <= Position) {
      Open.pop();
      continue;
    }
    if (Next < Ranges.size())
      End = std::min(End, Ranges[Next].Low);
    Disjoint.push_back({Position, End, Value});
    BytesWon[Index] += End - Position;
    Position = End;
  }
  for (size_t I = 0; Hidden && I < Ranges.size(); ++I)
    if (BytesWon[I] < Ranges[I].High - Ranges[I].Low)
      Hidden->push_back(Ranges[I]);
}

const RangeMap::Range *RangeMap::find(uint64_t Address) const {
  auto Found = std::ranges::upper_bound(Disjoint, Address, {}, &Range::High);
  return Found != Disjoint.end() && Found->Low <= Address ? &*Found : nullptr;
}

} // namespace llperf::dwarf
