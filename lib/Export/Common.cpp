#include "Export/Common.h"

#include "Support/Interner.h"

#include <algorithm>

namespace llperf {

std::vector<const SampleCount *> keptSamples(const Filter &Samples,
                                             std::span<const EventId> Events) {
  std::vector<const SampleCount *> Kept;
  for (const SampleCount &Sample : Samples.profile().Samples)
    if (std::count(Events.begin(), Events.end(), Sample.Key.Event) != 0 &&
        Samples.keeps(Sample.Key))
      Kept.push_back(&Sample);
  return Kept;
}

FunctionNames nameFunctions(const SiteTable &Sites, NameStyle Style,
                            Workers Threads) {
  Interner<std::string_view> Distinct;
  for (size_t I = 0; I < Sites.size(); ++I)
    Distinct(Sites.functionName(SiteId(I)));
  return {std::move(Distinct).take(), Style, Threads};
}

std::string bracketed(std::string_view ObjectName) {
  const std::string Name(ObjectName);
  return Name.starts_with('[') ? Name : "[" + Name + "]";
}

const char *periodUnit(const Event &Counted) {
  const bool IsClock = Counted.Name.starts_with("cpu-clock") ||
                       Counted.Name.starts_with("task-clock");
  return IsClock && Counted.WeighedBy.empty() ? "nanoseconds" : "count";
}

} // namespace llperf
