#include "Report/Filter.h"

#include "Report/Events.h"
#include "Support/Spellings.h"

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

llvm::Error requireNumber(const FieldChoice &Field, const std::string &Option,
                          const Profile &Data) {
  if (Field.IsNumber)
    return llvm::Error::success();
  return makeError(inputNames(Data) + ": " + Option + " needs a number, but " +
                   Field.Name + " is a string or an array");
}

llvm::Error askForFieldTests(std::span<const FieldTest> Tests,
                             const Profile &Data,
                             std::span<const EventId> Events, Query &Wanted) {
  for (const FieldTest &Test : Tests) {
    auto Field = findTraceField(Test.Field, "--where", Data, Events);
    if (!Field)
      return Field.takeError();
    if (Test.comparesOrder())
      if (auto Unfit = requireNumber(*Field, "--where " + Test.Relation, Data))
        return Unfit;
    Wanted.Payloads.Fields.push_back(Field->Name);
  }
  return llvm::Error::success();
}

llvm::Error askForWeights(const std::string &Word, const Profile &Data,
                          std::span<const EventId> Events, Weighing &Weights) {
  if (Word.empty())
    return llvm::Error::success();
  if (Word == LatencyName && findTraceFields(Word, Data, Events).empty()) {
    Weights.By = Word;
    for (const EventId Which : Events)
      if (Data.Events[Which].HasLatency)
        Weights.Events.push_back(Data.Events[Which].Name);
    return require(Data, Events, Recorded::Latency, "--weight " + Word);
  }
  auto Field = findTraceField(Word, "--weight", Data, Events);
  if (!Field)
    return Field.takeError();
  Weights = {Field->Name, Field->Events};
  return requireNumber(*Field, "--weight", Data);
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
  if (auto Lack = askForFieldTests(Settings.FieldTests, Data, Events, Wanted))
    return Lack;
  return askForWeights(Settings.WeighBy, Data, Events, Wanted.Weights);
}

Filter::Filter(const Profile &Data, const FilterSettings &Settings)
    : Data(Data), Sites(Data, Settings.Inlines),
      HideUnresolved(Settings.HideUnresolved),
      OnlyWithParent(Settings.OnlyWithParent) {
  selectThreads(Settings);
  selectCode(Settings);
  selectPayloads(Settings);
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

void Filter::selectPayloads(const FilterSettings &Settings) {
  if (Settings.FieldTests.empty())
    return;
  TestedEvents.assign(Data.Events.size(), true);
  KeptPayloads.assign(Data.Payloads.size(), true);
  const std::vector<EventId> Events =
      llvm::cantFail(selectEvents(Data, Settings.Event));
  for (const FieldTest &Test : Settings.FieldTests)
    for (const FieldChoice &Field : findTraceFields(Test.Field, Data, Events)) {
      for (size_t I = 0; I < TestedEvents.size(); ++I)
        if (!llvm::is_contained(Field.Events, Data.Events[I].Name))
          TestedEvents[I] = false;
      for (size_t I = 0; I < KeptPayloads.size(); ++I)
        if (const FieldValueId Value = Data.field(PayloadId(I), Field.Name);
            !Value || !Test.accepts(Data.FieldValues[Value], Field.IsNumber))
          KeptPayloads[I] = false;
    }
}

bool Filter::keepsPayload(const SampleKey &Sample) const {
  return TestedEvents.empty() ||
         (TestedEvents[Sample.Event.Index] && Sample.Payload &&
          KeptPayloads[Sample.Payload.Index]);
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
  return KeptThreads[Sample.Thread.Index] && keepsPayload(Sample) &&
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
