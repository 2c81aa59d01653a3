#include "View/Filter.h"

#include "Keys/Events.h"
#include "Support/Spellings.h"
#include "View/RecordedKeys.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace llperf {
namespace {

template <typename T, typename U>
bool allows(const std::vector<T> &Wanted, const U &Value) {
  return Wanted.empty() || llvm::is_contained(Wanted, Value);
}

/// Tests each distinct name once, since that may mean demangling it.
class NameTest {
public:
  explicit NameTest(llvm::function_ref<bool(std::string_view)> Test)
      : Test(Test) {}

  bool operator()(std::string_view Name) {
    if (Name.empty())
      return false;
    const auto [Entry, IsNew] = Results.try_emplace(Name);
    if (IsNew)
      Entry->second = Test(Name);
    return Entry->second;
  }

private:
  llvm::function_ref<bool(std::string_view)> Test;
  llvm::StringMap<bool> Results;
};

bool isAmong(const llvm::StringSet<> &Wanted, std::string_view Name) {
  return llvm::any_of(spellings(Name), [&](const std::string &Spelt) {
    return Wanted.contains(Spelt);
  });
}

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
    if (llvm::Error Lack = selectByKey(
            Test.Key, "--where", Test.comparesOrder(), Data, Events, Wanted))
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
  struct Need {
    bool Asked;
    Recorded What;
    const char *Flag;
  };
  const bool ByTime = !Wanted.Times.empty() || !Wanted.TimeShares.empty();
  for (const auto &[Asked, What, Flag] :
       {Need{!Wanted.Cpus.empty(), Recorded::Cpu, "--cpu"},
        Need{ByTime, Recorded::Time, "--time"},
        Need{!Settings.Focus.empty(), Recorded::Stacks, "--focus"},
        Need{!Settings.Ignore.empty(), Recorded::Stacks, "--ignore"},
        Need{!Settings.Parent.empty(), Recorded::Stacks, "--parent"}}) {
    if (!Asked)
      continue;
    if (llvm::Error Lack = require(Data, Events, What, Flag))
      return Lack;
    if (What == Recorded::Stacks)
      askForStacks(Settings, Wanted);
  }
  if (!Settings.Symbols.empty() || !Settings.SymbolPart.empty() ||
      Settings.HideUnresolved)
    Wanted.Depth = std::max(Wanted.Depth, Detail::Symbols);
  Wanted.ByTask |= !Settings.Pids.empty() || !Settings.Tids.empty();
  return askForKeys(Settings, Data, Events, Wanted);
}

Filter::Filter(const Profile &Data, const FilterSettings &Settings)
    : Data(Data), Sites(Data, Settings.Inlines),
      HideUnresolved(Settings.HideUnresolved),
      OnlyWithParent(Settings.OnlyWithParent) {
  selectThreads(Settings);
  selectCode(Settings);
  selectByKeys(Settings);
  Focus = search(Settings.Focus, Settings.Names);
  Ignore = search(Settings.Ignore, Settings.Names);
  Parent = search(Settings.Parent, Settings.Names);
}

void Filter::selectThreads(const FilterSettings &Settings) {
  for (const Thread &Task : Data.Threads)
    KeptThreads.push_back(allows(Settings.Comms, Task.Comm) &&
                          allows(Settings.Pids, Task.Pid) &&
                          allows(Settings.Tids, Task.Tid));
}

void Filter::selectCode(const FilterSettings &Settings) {
  std::vector<bool> KeptObjects;
  for (const MappedObject &Object : Data.Objects)
    KeptObjects.push_back(allows(Settings.Objects, Object.Name) ||
                          allows(Settings.Objects, Object.Path));

  llvm::StringSet<> Symbols;
  for (const std::string &Name : Settings.Symbols)
    Symbols.insert(withoutSpaces(Name));
  const std::string &Part = Settings.SymbolPart;
  const llvm::StringSet<> PartAsName{withoutSpaces(Part)};
  const auto IsWanted = [&](std::string_view Name) {
    return (Symbols.empty() || isAmong(Symbols, Name)) &&
           (demangle(Name, Settings.Names).find(Part) != std::string::npos ||
            isAmong(PartAsName, Name));
  };
  NameTest KeepsName(IsWanted);
  const bool ByName = !Symbols.empty() || !Part.empty();

  KeptCode.resize(Sites.size());
  for (size_t I = 0; I < Sites.size(); ++I) {
    const LocationId Where = Sites[SiteId(I)].Where;
    KeptCode[I] = (Where ? KeptObjects[Data.Locations[Where].Object.Index]
                         : Settings.Objects.empty()) &&
                  (!ByName || KeepsName(Sites.functionName(SiteId(I))));
  }
}

void Filter::selectByKeys(const FilterSettings &Settings) {
  const KeyContext Context{*this};
  for (const KeyTest &Test : Settings.Tests) {
    const KeyPtr &Key = Test.Key;
    absl::flat_hash_map<uint64_t, bool> Passes;
    for (const SampleCount &Sample : Data.Samples)
      if (const auto [Entry, IsNew] =
              Passes.try_emplace(Key->Select(Context, Sample.Key));
          IsNew)
        Entry->second = Test.accepts(Key->Describe(Context, Entry->first));
    KeyTests.emplace_back(
        [Context, Key, Passes = std::move(Passes)](const SampleKey &Sample) {
          return Passes.at(Key->Select(Context, Sample));
        });
  }
}

Filter::Matches Filter::search(const std::string &Pattern,
                               NameStyle Names) const {
  Matches Found;
  if (Pattern.empty())
    return Found;
  const llvm::Regex Expression(Pattern);
  const bool NamesParameters = Pattern.find("\\(") != std::string::npos;
  const auto MatchesPattern = [&](std::string_view Name) {
    return Expression.match(demangle(Name, Names)) ||
           (NamesParameters &&
            Expression.match(demangle(Name, NameStyle::Full)));
  };
  NameTest IsMatch(MatchesPattern);

  Found.ByLocation.resize(Data.Locations.size());
  for (size_t I = 0; I < Data.Locations.size(); ++I)
    for (const SiteId Which : Sites.frames(LocationId(I)))
      if (IsMatch(Sites.functionName(Which)))
        Found.ByLocation[I] = Which;

  Found.ByStack.reserve(Data.Stacks.size());
  for (const StackNode &Node : Data.Stacks) {
    const SiteId Here = Found.ByLocation[Node.Where.Index];
    Found.ByStack.push_back(
        Here || !Node.Caller ? Here : Found.ByStack[Node.Caller.Index]);
  }
  return Found;
}

SiteId Filter::Matches::in(const SampleKey &Sample) const {
  if (!inUse())
    return {};
  return Sample.Stack ? ByStack[Sample.Stack.Index]
                      : ByLocation[Sample.Where.Index];
}

bool Filter::hides(SiteId Which) const {
  if (!HideUnresolved)
    return false;
  const LocationId Where = Sites[Which].Where;
  return Where && !isNamed(Data.Locations[Where]);
}

bool Filter::keepsContext(const SampleKey &Sample) const {
  return KeptThreads[Sample.Thread.Index] &&
         llvm::all_of(KeyTests,
                      [&](const auto &Passes) { return Passes(Sample); }) &&
         (!Focus.inUse() || Focus.in(Sample)) && !Ignore.in(Sample) &&
         (!OnlyWithParent || Parent.in(Sample));
}

bool Filter::keeps(const SampleKey &Sample) const {
  const SiteId At = SiteTable::sampled(Sample.Where);
  return !hides(At) && keepsContext(Sample) &&
         (keepsCode(At) || (Sample.BranchFrom &&
                            keepsCode(SiteTable::sampled(Sample.BranchFrom))));
}

} // namespace llperf
