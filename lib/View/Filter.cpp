#include "View/Filter.h"

#include "Keys/Events.h"
#include "View/RecordedKeys.h"

#include "llvm/Support/Regex.h"

namespace llperf {
namespace {

/// Leaves out of Wanted the events that lack the key of an option.
llvm::Error selectByKey(const KeyPtr &Key, const char *Option, bool NeedsNumber,
                        const Profile &Data, std::span<const EventId> Events,
                        Query &Wanted) {
  if (NeedsNumber && !Key->IsNumber)
    return makeError(inputNames(Data) + ": " + Option +
                     " needs a number, but " + Key->Name + " is not one");
  if (!countOnlyHolders({&Key, 1}, Data, Events, Wanted))
    return makeError(inputNames(Data) + ": no event has both " + Key->Name +
                     " and the other fields that are asked for");
  return llvm::Error::success();
}

llvm::Error askForKeys(const FilterSettings &Settings, const Profile &Data,
                       std::span<const EventId> Events, Query &Wanted) {
  for (const KeyTest &Test : Settings.Tests) {
    if (llvm::Error Lack = selectByKey(Test.Key, "--where",
                                       Test.comparesOrder() &&
                                           Test.Key->Needs != Recorded::Cpu,
                                       Data, Events, Wanted))
      return Lack;
    Test.Key->ask(Wanted);
  }
  if (Settings.WeighBy.empty())
    return llvm::Error::success();
  auto Key = findSampleKey(Settings.WeighBy, "--weight", Data, Events);
  if (!Key)
    return Key.takeError();
  if (llvm::Error Lack = selectByKey(*Key, "--weight", /*NeedsNumber=*/true,
                                     Data, Events, Wanted))
    return Lack;
  const std::vector<std::string> &Fields = (*Key)->Payloads.Fields;
  Wanted.WeighBy = Fields.empty() ? LatencyName : Fields.front();
  return llvm::Error::success();
}

} // namespace

llvm::Error checkPattern(const std::string &Pattern) {
  std::string Why;
  if (llvm::Regex(Pattern).isValid(Why))
    return llvm::Error::success();
  return makeError("'" + Pattern + "' is not a regular expression: " + Why);
}

void askForStacks(const FilterSettings &Settings, Query &Wanted) {
  Wanted.Stacks = true;
  Wanted.Depth = std::max(Wanted.Depth,
                          Settings.Inlines ? Detail::Inlines : Detail::Symbols);
}

llvm::Error askForFilters(const FilterSettings &Settings, const Profile &Data,
                          std::span<const EventId> Events, Query &Wanted) {
  for (const auto &[Asked, What, Flag] :
       {std::tuple{!Wanted.Cpus.empty(), Recorded::Cpu, "--cpu"},
        std::tuple{!Wanted.When.empty(), Recorded::Time, "--time"},
        std::tuple{Settings.HideIdle, Recorded::States, "--hide-idle"},
        std::tuple{!Settings.Focus.empty(), Recorded::Stacks, "--focus"},
        std::tuple{!Settings.Ignore.empty(), Recorded::Stacks, "--ignore"},
        std::tuple{!Settings.IgnoreCallees.empty(), Recorded::Stacks,
                   "--ignore-callees"},
        std::tuple{!Settings.Parent.empty(), Recorded::Stacks, "--parent"}}) {
    if (!Asked)
      continue;
    if (llvm::Error Lack = require(Data, Events, What, Flag))
      return Lack;
    if (What == Recorded::Stacks || What == Recorded::States)
      askForStacks(Settings, Wanted);
  }
  if (Settings.hidesFrames()) {
    // Inlined frames can be hidden even where no callers were recorded.
    const bool WithCallers =
        Wanted.Stacks ||
        (!Wanted.Branches && anyHolds(Data, Events, Recorded::Stacks));
    askForStacks(Settings, Wanted);
    Wanted.Stacks = WithCallers;
  }
  if (!Settings.Symbols.empty() || !Settings.SymbolPart.empty() ||
      Settings.HideUnresolved)
    Wanted.Depth = std::max(Wanted.Depth, Detail::Symbols);
  Wanted.ByTask |= !Settings.Pids.empty() || !Settings.Tids.empty();
  return askForKeys(Settings, Data, Events, Wanted);
}

} // namespace llperf
