#include "Ingest/JitLoads.h"

#include "Object/RadixSort.h"

namespace llperf {

constexpr uint64_t BlockSize = 4096;
/// Past this, sizes must be damaged, and indexing them would cost too much.
constexpr uint64_t MostEntriesForEach = 64;

static uint64_t blocksTouched(const JitFunction &Function) {
  uint64_t Start = Function.Start.Value, End = Function.end().Value;
  return Start == End ? 0 : (End - 1) / BlockSize - Start / BlockSize + 1;
}

JitLoads::JitLoads(JitCode Given, bool Complete) : Dump(std::move(Given)) {
  const std::span<const JitFunction> Functions = Dump->functions();
  uint64_t Total = 0;
  for (const JitFunction &Function : Functions) {
    Total += blocksTouched(Function);
    if (Total > (Functions.size() + 1024) * MostEntriesForEach)
      return;
  }
  Loads.reserve(Total);
  for (const JitFunction &Function : Functions) {
    for (uint64_t I = 0, Count = blocksTouched(Function); I < Count; ++I)
      Loads.push_back({Function.Start, Function.Size, Function.LoadedAt,
                       Function.Start.Value / BlockSize + I, &Function});
    if (!Function.EhFrame.empty())
      MachineWithRules = Dump->machine();
    KnownUntil =
        Complete ? UINT64_MAX : std::max(KnownUntil, Function.LoadedAt);
  }
  radixSort<11>(Loads, [](const Load &Each) { return Each.Time; });
  radixSort<11>(Loads, [](const Load &Each) { return Each.BlockNumber; });
  for (size_t I = 0; I < Loads.size(); ++I)
    if (Blocks.empty() || Blocks.back().Number != Loads[I].BlockNumber)
      Blocks.push_back({Loads[I].BlockNumber, I});
  Blocks.push_back({UINT64_MAX, Loads.size()});
}

const JitLoads::Load *JitLoads::find(RuntimeAddress Where,
                                     uint64_t Time) const {
  uint64_t Number = Where.Value / BlockSize;
  auto Found = std::ranges::lower_bound(Blocks, Number, {}, &Block::Number);
  if (Found == Blocks.end() || Found->Number != Number)
    return nullptr;
  const Load *First = Loads.data() + Found[0].FirstLoad;
  const Load *Next =
      std::partition_point(First, Loads.data() + Found[1].FirstLoad,
                           [&](const Load &L) { return L.Time <= Time; });
  while (Next != First)
    if (--Next; Where - Next->Start < Next->Size)
      return Next;
  return nullptr;
}

const JitFunction *JitLoads::functionAt(RuntimeAddress Where,
                                        uint64_t Time) const {
  const Load *Found =
      find(Where,
           Time != 0 && Dump && Dump->hasMonotonicTimes() ? Time : UINT64_MAX);
  return Found ? Found->Function : nullptr;
}

uint64_t JitLoads::standIn(RuntimeAddress Where, uint64_t Time) const {
  // Zero would mean that the time is unknown.
  constexpr uint64_t Earliest = 1;
  if (Time >= KnownUntil)
    return Time;
  const Load *Found = find(Where, Time);
  return std::max(Found ? Found->Time : 0, Earliest);
}

} // namespace llperf
