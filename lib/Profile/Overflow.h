// Counting saturates, so that sums too large for 64 bits can be found once it
// is done. Views add without checking.
#pragma once

#include "Profile/Profile.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {

inline void addSaturating(Weight &Sum, Weight More) {
  Sum.Samples = llvm::SaturatingAdd(Sum.Samples, More.Samples);
  Sum.Period = llvm::SaturatingAdd(Sum.Period, More.Period);
}

/// Those whose samples or periods add up to more than 64 bits can count.
inline std::vector<EventId> overflowingEvents(const Profile &Data) {
  std::vector<Weight> Totals(Data.Events.size());
  for (const SampleCount &Sample : Data.Samples)
    addSaturating(Totals[Data.context(Sample).Event.Index], Sample.Cost);
  std::vector<EventId> Found;
  for (size_t I = 0; I < Totals.size(); ++I)
    if (Totals[I].Samples == UINT64_MAX || Totals[I].Period == UINT64_MAX)
      Found.emplace_back(I);
  return Found;
}

} // namespace llperf
