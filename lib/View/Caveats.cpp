#include "View/Caveats.h"

#include "Support/Counted.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"
#include "View/StackAdvice.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace llperf {

static void addCutStacks(const View &Samples, EventId Event,
                         std::vector<Caveat> &Found) {
  constexpr double LeastPercent = 0.5;
  std::map<StackEnd, uint64_t> ByCause;
  for (const auto [Number, Context] :
       llvm::enumerate(Samples.profile().Contexts))
    if (Context.Event == Event && Context.End != StackEnd::Whole)
      ByCause[Context.End] += Samples.costs(ContextId(Number)).Kept.Period;
  for (const auto &[Why, Period] : ByCause)
    if (const double Share = percent(Period, Samples.kept(Event).Period);
        Share >= LeastPercent)
      Found.push_back({"cut-stacks", Share,
                       printed("%.1f%% of the stacks are cut short: ", Share) +
                           std::string(describeCut(Why).Text) + "."});
}

Caveat filterCaveat(const std::string &Filters) {
  constexpr size_t Longest = 200;
  return {"filtered", std::nullopt,
          "This was filtered with " + elide(terminalSafe(Filters), Longest) +
              "."};
}

std::vector<Caveat> findCaveats(const View &Samples, EventId Event,
                                const std::string &Filters) {
  const Profile &Data = Samples.profile();
  const llperf::Event &Counted = Data.Events[Event];
  std::vector<Caveat> Found;
  if (const uint64_t Lost = Counted.LostSamples) {
    const double Share = percent(Lost, Lost + Counted.RecordedSamples);
    Found.push_back({"lost-samples", Share,
                     counted(Lost, "sample") + printed(" (%.2f%%)", Share) +
                         (Lost == 1 ? " was" : " were") +
                         " lost while recording."});
  }
  if (llvm::any_of(Data.Inputs, std::mem_fn(&RecordingInfo::isDamaged)))
    Found.push_back({"damaged", std::nullopt,
                     "The recording is damaged, and part of it is missing."});
  addCutStacks(Samples, Event, Found);
  if (!Filters.empty())
    Found.push_back(filterCaveat(Filters));
  return Found;
}

} // namespace llperf
