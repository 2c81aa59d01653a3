#include "Annotate/Subjects.h"

#include "Annotate/Listing.h"
#include "Support/Numbers.h"
#include "Support/Spellings.h"
#include "View/Totals.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/GlobPattern.h"

namespace llperf {
namespace {

/// Where the program itself began a wait: in the innermost function that is in
/// no library, if there is one. Else nothing.
SymbolId waiterIn(const Profile &Data, const SampleCount &Wait) {
  SymbolId InLibrary;
  for (const LocationId Caller : Wait.Callers) {
    const Location &Where = Data.Locations[Caller];
    const MappedObject &Object = Data.Objects[Where.Object];
    if (!Where.Function || Where.Mode != CpuMode::User)
      continue;
    if (!llvm::StringRef(Object.Name).contains(".so"))
      return Where.Function;
    InLibrary = InLibrary ? InLibrary : Where.Function;
  }
  return InLibrary;
}

/// Waits have no code of their own, so they rank the functions that began them.
void addWaits(const View &Samples, EventId Event, std::vector<double> &Shares) {
  const Profile &Data = Samples.profile();
  std::map<SymbolId, uint64_t> Waited;
  for (const uint32_t Row : Samples.rowsOf(Event))
    if (const SampleCount &Sample = Data.Samples[Row];
        Samples.keepsForCallers(Row) &&
        Data.Objects[Data.Locations[Sample.Where].Object].isMarker())
      Waited[waiterIn(Data, Sample)] += Samples.cost(Row).Period;
  Waited.erase(SymbolId());
  for (const auto &[Function, Period] : Waited)
    Shares[Function.Index] = std::max(Shares[Function.Index], 0.0) +
                             percent(Period, Samples.whole(Event).Period);
}

/// For each symbol, its largest share of an event; negative with no samples.
std::vector<double> largestShares(const View &Samples,
                                  std::span<const EventId> Events) {
  const Profile &Data = Samples.profile();
  Grouping How{Samples.groupByEvent(Events),
               Samples.sites().map(/*ByAddress=*/true, [&](SiteId Which) {
                 const LocationId Where = Samples.sites()[Which].Where;
                 return Where ? Data.Locations[Where].Function.Index : NoIndex;
               })};
  for (const auto &[Group, Context] :
       llvm::zip(How.GroupOfContext, Data.Contexts))
    Group = Context.BranchFrom ? NoIndex : Group;
  std::vector<double> Shares(Data.Symbols.size(), -1);
  for (const AccountCost &Sum :
       addUp(Samples.trace(How), separateAccounts(Shares.size()), {},
             Samples.threads())
           .Rows)
    if (Sum.Self.Samples != 0)
      Shares[Sum.Account] =
          std::max(Shares[Sum.Account],
                   percent(Sum.Self.Period,
                           Samples.whole(Events[Sum.Group.Index]).Period));
  for (const EventId Event : Events)
    if (Data.Events[Event].Measured != TimeMeasure::None)
      addWaits(Samples, Event, Shares);
  return Shares;
}

/// Those that hold the name come first, then those fewest edits away.
std::string nearestNames(const std::string &Name,
                         const std::set<std::string> &Known) {
  constexpr size_t Most = 5;
  // Past this a name is not a slip, and finding out would take too long.
  constexpr size_t MostEdits = 64;
  const unsigned Furthest = std::min(Name.size() / 3 + 1, MostEdits);
  const std::string Typed = llvm::StringRef(Name).lower();
  std::vector<std::tuple<unsigned, size_t, llvm::StringRef>> Near;
  for (const llvm::StringRef Other : Known) {
    const std::string Lower = Other.lower();
    const unsigned Edits =
        ::memmem(Lower.data(), Lower.size(), Typed.data(), Typed.size())
            ? 0
            : std::min(editDistance(Lower, Typed, Furthest),
                       editDistance(Lower.substr(Lower.rfind(':') + 1), Typed,
                                    Furthest));
    if (Edits <= Furthest)
      Near.emplace_back(Edits, Other.size(), Other);
  }
  llvm::sort(Near);
  std::string List;
  for (const auto &[Edits, Size, Other] : llvm::ArrayRef(Near).take_front(Most))
    List += (List.empty() ? "" : ", ") + Other.str();
  return List;
}

} // namespace

SubjectFinder::SubjectFinder(const View &Samples,
                             std::span<const EventId> Events,
                             CodeLoader LoadCode)
    : Samples(Samples), Data(Samples.profile()), LoadCode(std::move(LoadCode)),
      Owners(Data.Symbols.size()) {
  const std::vector<uint8_t> IsReached = Samples.reachedLocations(Events);
  for (size_t I = 0; I < IsReached.size(); ++I) {
    const SymbolId Function = Data.Locations[I].Function;
    const SiteId Site = SiteTable::sampled(LocationId(I));
    if (!IsReached[I] || !Function ||
        Data.Objects[Data.Locations[I].Object].isMarker() ||
        !Samples.keepsCode(Site) || Samples.hides(Site) ||
        Samples.sites().frames(LocationId(I)).empty())
      continue;
    Reached.emplace_back(I);
    if (!Owners[Function.Index]) {
      Ranked.push_back(Function);
      Owners[Function.Index] = Data.Locations[I].Object;
    }
  }
  const std::vector<double> Shares = largestShares(Samples, Events);
  const auto Order = [&](SymbolId Which) {
    const Symbol &Function = Data.Symbols[Which];
    const MappedObject &Object = Data.Objects[Function.Object];
    return std::tuple_cat(
        std::tuple(-Shares[Which.Index]),
        std::tie(Function.Name, Object.Path, Object.Id, Function.Start));
  };
  std::ranges::stable_sort(Ranked, {}, Order);
  WithOwnSamples = llvm::count_if(
      Ranked, [&](SymbolId Which) { return Shares[Which.Index] >= 0; });
}

std::vector<Subject>
SubjectFinder::load(std::span<const SymbolId> Symbols) const {
  LoadCode(Symbols);
  std::vector<Subject> Found;
  std::set<CodeId> Seen;
  for (const SymbolId Which : Symbols)
    if (Seen.insert(Data.Symbols[Which].Code).second)
      Found.push_back({{Which}, {}, Owners[Which.Index]});
  return Found;
}

std::vector<Subject> SubjectFinder::hottest(size_t Count) const {
  // Some of the symbols may turn out to be parts of one function.
  std::vector<Subject> Found;
  for (size_t Taken = 0; Found.size() < Count && Taken < WithOwnSamples;) {
    Taken = std::min(Taken + Count - Found.size(), WithOwnSamples);
    Found = load(std::span(Ranked).first(Taken));
  }
  return Found;
}

std::vector<Subject>
SubjectFinder::hottestWithCode(size_t Count, std::set<ObjectId> &Passed) const {
  std::vector<SymbolId> Chosen;
  std::set<CodeId> Seen;
  for (const SymbolId Which : std::span(Ranked).first(WithOwnSamples)) {
    // One function speaks for its object.
    if (Chosen.size() == Count || Passed.contains(Owners[Which.Index]))
      continue;
    LoadCode({&Which, 1});
    const CodeId Code = Data.Symbols[Which].Code;
    if (!Data.Code[Code].hasBytes())
      Passed.insert(Owners[Which.Index]);
    else if (Seen.insert(Code).second)
      Chosen.push_back(Which);
  }
  return load(Chosen);
}

std::vector<Subject> SubjectFinder::inSymbols(NameTest IsWanted) const {
  std::vector<SymbolId> Matches;
  for (const SymbolId Which : Ranked)
    if (IsWanted(Data.Symbols[Which].Name))
      Matches.push_back(Which);
  return load(Matches);
}

std::vector<Subject>
SubjectFinder::inDebugInfoOf(std::span<const SymbolId> Hosts,
                             std::span<const LocationId> Places,
                             NameTest IsWanted) const {
  const std::vector<Subject> Functions = load(Hosts);
  std::map<StringId, bool> Tested;
  const auto HasName = [&](StringId Name) {
    const auto [Slot, IsNew] = Tested.try_emplace(Name);
    if (IsNew && Name)
      Slot->second = IsWanted(Data.Strings[Name]);
    return Slot->second;
  };
  // With no name: the function itself, which its symbol calls something else.
  std::map<CodeId, std::set<StringId>> Matches;
  for (const LocationId Which : Places) {
    const Location &Where = Data.Locations[Which];
    const CodeId Host = Data.Symbols[Where.Function].Code;
    const FunctionCode &Code = Data.Code[Host];
    if (HasName(Code.Parts.front().Name))
      Matches[Host].emplace();
    for (CodeLineId Line = lineAt(Code, insideAddress(Where)); Line;
         Line = Code.Lines[Line].Caller)
      if (const CodeLine &Source = Code.Lines[Line]; HasName(Source.Function))
        Matches[Host].insert(Source.Caller ? Source.Function : StringId());
  }

  std::vector<Subject> Found;
  std::map<std::pair<ObjectId, std::string_view>, Subject> Inlined;
  for (const Subject &Function : Functions) {
    const Symbol &Host = Data.Symbols[Function.Hosts.front()];
    for (const StringId Name : Matches[Host.Code]) {
      if (!Name) {
        Found.push_back(Function);
        continue;
      }
      Subject &Copies = Inlined[{Host.Object, Data.Strings[Name]}];
      Copies.InlinedName = Name;
      Copies.Object = std::min(Copies.Object, Function.Object);
      Copies.Hosts.push_back(Function.Hosts.front());
    }
  }
  llvm::append_range(Found, llvm::make_second_range(Inlined));
  return Found;
}

std::vector<Subject> SubjectFinder::behind(const KeyValue &Function) const {
  const KeyContext Context = Samples.keyContext();
  const auto IsWanted = [&](SiteId Which) {
    const KeyValue Value = describeFunction(Context, Which.Index);
    return std::tie(Value.Name, Value.Object, Value.Start, Value.Form) ==
           std::tie(Function.Name, Function.Object, Function.Start,
                    Function.Form);
  };
  std::vector<LocationId> Places;
  llvm::SetVector<uint32_t> Seen;
  for (const LocationId Where : Reached)
    if (IsWanted(SiteTable::sampled(Where)) ||
        llvm::any_of(Samples.sites().frames(Where), IsWanted)) {
      Places.push_back(Where);
      Seen.insert(Data.Locations[Where].Function.Index);
    }
  const std::vector<SymbolId> Hosts(Seen.begin(), Seen.end());
  if (Function.Form != ValueForm::InlinedFunction)
    return load(Hosts);
  return inDebugInfoOf(Hosts, Places, [&](std::string_view Name) {
    return Name == Function.Name;
  });
}

llvm::Expected<std::vector<Subject>>
SubjectFinder::calledAt(const CallSite &Call, const std::string &Name) const {
  if (std::vector<Subject> Found = inSymbols([&](llvm::StringRef Other) {
        return Other.split('@').first == Name && !Other.ends_with("@plt");
      });
      !Found.empty())
    return Found;
  std::vector<uint8_t> IsCall;
  IsCall.reserve(Data.Locations.size());
  for (const Location &Where : Data.Locations)
    IsCall.push_back(Where.IsReturnAddress && Where.Address == Call.Return &&
                     Data.Objects[Where.Object].Name == Call.Object);
  std::map<SymbolId, uint64_t> Seen;
  for (const auto [Row, Sample] : llvm::enumerate(Data.Samples)) {
    LocationId Callee = Sample.Where;
    for (const LocationId Caller : Sample.Callers) {
      const SymbolId Function =
          Data.Locations[std::exchange(Callee, Caller)].Function;
      if (IsCall[Caller.Index] && Function && Owners[Function.Index] &&
          Samples.keepsForCallers(Row) &&
          !llvm::StringRef(Data.Symbols[Function].Name).ends_with("@plt"))
        Seen[Function] += Samples.cost(Row).Samples;
    }
  }
  if (Seen.empty())
    return makeError(Name.empty() ? "no recorded stack shows where this goes"
                                  : demangle(Name, Samples.nameStyle()) +
                                        " has no samples");
  return load({&std::ranges::max_element(
                    Seen, {}, [](auto &Entry) { return Entry.second; })
                    ->first,
               1});
}

llvm::Expected<std::vector<Subject>>
SubjectFinder::named(const std::string &Name) const {
  const std::string Typed = withoutSpaces(Name);
  // `operator*` looks like a glob, so that meaning is tried last.
  std::optional<llvm::GlobPattern> Glob;
  if (Typed.find_first_of("*?[") != std::string::npos)
    Glob = llvm::expectedToOptional(llvm::GlobPattern::create(Typed));
  std::set<std::string> Known;
  const auto IsExact = [&](std::string_view Other) {
    Known.insert(demangle(Other, NameStyle::Short));
    return llvm::is_contained(spellings(Other), Typed);
  };
  const auto FitsGlob = [&](std::string_view Other) {
    return Glob &&
           llvm::any_of(spellings(Other), [&](const std::string &Spelt) {
             return Glob->match(Spelt);
           });
  };
  for (const auto Search :
       {&SubjectFinder::inSymbols, &SubjectFinder::inDebugInfo})
    for (const NameTest IsWanted : {NameTest(IsExact), NameTest(FitsGlob)})
      if (std::vector<Subject> Found = (this->*Search)(IsWanted);
          !Found.empty())
        return Found;

  const std::string Nearest = nearestNames(Name, Known);
  return makeError(inputNames(Data) + ": no function called '" + Name +
                   "' has samples; " +
                   (Nearest.empty() ? "perf-hist lists those that have"
                                    : "the nearest that have are " + Nearest));
}

} // namespace llperf
