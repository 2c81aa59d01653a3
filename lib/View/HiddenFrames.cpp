// The part of a view that takes frames out of stacks. If `main` calls `sort`,
// which calls `compare`, then hiding `sort` leaves `main;compare`, and gives
// the samples of `sort` itself to `main`, at the line of its call. Ignoring the
// callees of `sort` leaves `main;sort`.
#include "View/SystemCode.h"
#include "View/View.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

void View::hideFrames(const FilterSettings &Settings) {
  if (!Settings.HideSystem && Settings.HideFrames.empty())
    return;
  std::vector<uint8_t> IsHidden = Settings.HideSystem
                                      ? findSystemSites(Data, Sites)
                                      : std::vector<uint8_t>(Sites.size());
  if (!Settings.HideFrames.empty()) {
    const std::vector<uint8_t> IsMatch = matchFunctions(Settings.HideFrames);
    for (const auto [Number, Mark] : llvm::enumerate(IsHidden))
      Mark |= IsMatch[Sites.functionOf(SiteId(Number))];
  }
  Sites.hide(IsHidden);
}

void View::findEnds(const std::string &IgnoreCallees) {
  // By location: the outermost frame whose callees are ignored.
  std::vector<SiteId> Stops(IgnoreCallees.empty() ? 0 : Data.Locations.size());
  if (!Stops.empty()) {
    const std::vector<uint8_t> IsMatch = matchFunctions(IgnoreCallees);
    for (const auto [Number, Stop] : llvm::enumerate(Stops))
      for (const SiteId Which : llvm::reverse(Sites.frames(LocationId(Number))))
        if (IsMatch[Sites.functionOf(Which)])
          Stop = Which;
  }
  const auto EndOf = [&](const SampleCount &Sample) -> ShownEnd {
    const uint32_t Callers = Sample.Callers.size();
    const auto At = [&](uint32_t Depth) {
      return Depth == 0 ? Sample.Where : Sample.Callers[Depth - 1];
    };
    for (uint32_t Depth = Stops.empty() ? 0 : Callers + 1; Depth-- > 0;)
      if (const SiteId Stop = Stops[At(Depth).Index])
        return {Stop, Depth};
    for (uint32_t Depth = 0; Depth <= Callers; ++Depth)
      if (!Sites.frames(At(Depth)).empty())
        return {SiteTable::sampled(At(Depth)), Depth};
    return {Sites.allHidden(), Callers};
  };
  Ends.resize(Data.Samples.size());
  parallelRanges(Threads.atMost(Ends.size() / RowsWorthAThread), Ends.size(),
                 [&](unsigned, size_t First, size_t End) {
                   for (size_t Row = First; Row < End; ++Row)
                     Ends[Row] = EndOf(Data.Samples[Row]);
                 });
}

} // namespace llperf
