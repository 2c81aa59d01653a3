#include "Browse/Page.h"

namespace llperf {

llvm::Error Scene::requireSamples() const {
  return histogram() ? llvm::Error::success()
                     : makeError("there are no samples");
}

llvm::Error Scene::requireStacks(const std::string &Asker) const {
  if (llvm::Error Lack = requireSamples())
    return Lack;
  llvm::Expected<const Profile &> Headers =
      Work->headers(Chosen.Rows.Selection.Measure);
  if (!Headers)
    return Headers.takeError();
  if (llvm::Error Lack =
          require(*Headers, {{eventIn(*Headers)}}, Recorded::Stacks, Asker))
    return Lack;
  if (Shown->Stacks)
    return llvm::Error::success();
  return makeError(Asker + " needs call graphs; start with " +
                   (Shown->Plan.Wanted.Branches ? "--no-branch-stack" : "-g"));
}

FilterSettings Scene::filters() const {
  FilterSettings Filters = Chosen.Rows.Filters;
  if (Shown->Histograms.size() > 1)
    Filters.Event = Shown->EventNames[Chosen.Table];
  return Filters;
}

EventId Scene::eventIn(const Profile &Data) const {
  const EventId Counted = histogram()->Events.front();
  const std::string &Name = Shown->EventNames[Chosen.Table];
  if (Counted.Index < Data.Events.size() && Data.Events[Counted].Name == Name)
    return Counted;
  // Loading may renumber the events.
  return EventId(
      llvm::find_if(Data.Events,
                    [&](const Event &Other) { return Other.Name == Name; }) -
      Data.Events.begin());
}

} // namespace llperf
