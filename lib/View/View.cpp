#include "View/View.h"

#include "Profile/Markers.h"
#include "Support/Numbers.h"
#include "Support/Spellings.h"
#include "Support/Text.h"
#include "View/Listing.h"

#include "absl/container/flat_hash_set.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"

#include <cinttypes>

namespace llperf {
namespace {

/// The calls in which a thread waits for work, and the marker of one that did
/// nothing at all.
constexpr const char *IdlePattern =
    "^_*(GI_+|libc_)?(pthread_cond_(timed|clock)?wait|sem_(timed|clock)?wait|"
    "new_sem_wait|(do_)?epoll_p?wait|accept|p?poll|p?select|sig(timed)?wait|"
    "sigsuspend|pause)[0-9]*(@.*)?$|^(worker_thread|smpboot_thread_fn|"
    "runtime\\.(stopm|notesleep|notetsleep|netpoll|sysmon)|\\[never ran])$";

/// An option's list. An empty one allows everything.
template <typename T> struct Allowed : absl::flat_hash_set<T> {
  template <typename Range>
  explicit Allowed(const Range &List)
      : absl::flat_hash_set<T>(List.begin(), List.end()) {}

  bool operator()(const T &Value) const {
    return this->empty() || this->contains(Value);
  }
};

struct ThreadFilter {
  explicit ThreadFilter(const FilterSettings &Settings)
      : Comms(Settings.Comms), Pids(Settings.Pids), Tids(Settings.Tids) {}

  bool operator()(const Thread &Task) const {
    return Comms(Task.Comm) && Pids(Task.Pid) && Tids(Task.Tid);
  }

  Allowed<std::string_view> Comms;
  Allowed<int32_t> Pids, Tids;
};

/// Test runs on every thread, since it may demangle.
std::vector<uint8_t> testFunctions(const View &Shown,
                                   llvm::function_ref<bool(SiteId)> Test) {
  constexpr size_t WorthAThread = 1000;
  const std::span<const SiteId> Functions = Shown.sites().functions();
  std::vector<uint8_t> Results(Functions.size());
  parallelRanges(Shown.threads().atMost(Functions.size() / WorthAThread),
                 Functions.size(), [&](unsigned, size_t First, size_t End) {
                   for (size_t I = First; I < End; ++I)
                     Results[I] = Test(Functions[I]);
                 });
  return Results;
}

/// The classes of the frames that each location puts on a stack, laid out so
/// that the usual one with a single frame takes one load.
class LocationClasses {
public:
  LocationClasses(const View &Shown, std::span<const uint32_t> ClassOfSite) {
    Entries.resize(ClassOfSite.empty() ? 0 : Shown.profile().Locations.size());
    for (size_t I = 0; I < Entries.size(); ++I) {
      const size_t First = Lists.size();
      for (const SiteId Which : Shown.sites().frames(LocationId(I)))
        if (ClassOfSite[Which.Index] != NoIndex && !Shown.hides(Which))
          Lists.emplace_back(ClassOfSite[Which.Index]);
      Longest = std::max(Longest, Lists.size() - First);
      if (Lists.size() > First + 1) {
        Entries[I] = IsList | First;
        Lists.emplace_back();
      } else {
        Entries[I] = Lists.size() == First ? IsList : Lists.back().Index;
        Lists.resize(First);
      }
    }
  }

  size_t longest() const { return Longest; }
  /// Equal only for locations that have the same.
  uint32_t keyOf(LocationId Where) const { return Entries[Where.Index]; }
  ClassId *append(LocationId Where, ClassId *Out) const {
    const uint32_t Entry = Entries[Where.Index];
    if (Entry < IsList) [[likely]]
      *Out++ = ClassId(Entry);
    else
      for (const ClassId *Next = &Lists[Entry - IsList]; *Next; ++Next)
        *Out++ = *Next;
    return Out;
  }

private:
  static constexpr uint32_t IsList = 1U << 31;

  std::vector<uint32_t> Entries;
  /// Each list ends with an id of nothing. The first is empty.
  std::vector<ClassId> Lists{ClassId()};
  size_t Longest = 0;
};

/// The classes of the frames of Last's location, as far in as Last.
ClassId *appendUpTo(SiteId Last, const View &Shown,
                    std::span<const uint32_t> ClassOfSite, ClassId *Out) {
  const LocationId Where = Shown.sites()[Last].Where;
  for (const SiteId Which : Where ? Shown.sites().frames(Where)
                                  : std::span<const SiteId>(&Last, 1)) {
    if (ClassOfSite[Which.Index] != NoIndex)
      *Out++ = ClassId(ClassOfSite[Which.Index]);
    if (Which == Last)
      break;
  }
  return Out;
}

} // namespace

View::View(const Profile &Data, const FilterSettings &Settings, Workers Threads)
    : Data(Data), Threads(Threads), Sites(Data, Settings.Inlines),
      Style(Settings.Names), HideUnresolved(Settings.HideUnresolved),
      Sums(Data.Events.size()) {
  if (Settings.During)
    CostsDuring = costsDuring(Data, *Settings.During);
  if (Settings.hidesFrames()) {
    hideFrames(Settings);
    findEnds(Settings.IgnoreCallees);
  }
  selectCode(Settings);
  selectSamples(Settings);
  const ThreadFilter KeepsThread(Settings);
  for (const RecordLook &Look : Data.RecordLooks)
    KeptLooks.push_back(KeepsThread(Look.Task));
  for (const auto &[Context, Own] : llvm::zip(Data.Contexts, Costs))
    Sums[Context.Event.Index][bool(Context.BranchFrom)] += Own;
}

View::ContextCosts &View::ContextCosts::operator+=(const ContextCosts &More) {
  Recorded += More.Recorded;
  Whole += More.Whole;
  ForCallers += More.ForCallers;
  Kept += More.Kept;
  IsShown |= More.IsShown;
  return *this;
}

bool View::hides(SiteId Which) const {
  return HideUnresolved && Sites[Which].Where &&
         !isNamed(Data.Locations[Sites[Which].Where]);
}

const FunctionNames &View::names() const {
  if (Names)
    return *Names;
  std::vector<std::string_view> All;
  for (const SiteId Function : Sites.functions())
    All.push_back(Sites.functionName(Function));
  return Names.emplace(std::move(All), Style, Threads);
}

std::string View::shownName(SiteId Which) const {
  if (const std::string_view Name = Sites.functionName(Which); !Name.empty())
    return names()[Name];
  return bracketed(
      Data.Objects[Data.Locations[Sites[Which].Where].Object].Name);
}

std::vector<uint8_t>
View::selectContexts(const FilterSettings &Settings) const {
  const ThreadFilter KeepsThread(Settings);
  std::vector<uint8_t> KeptThreads, Kept;
  for (const Thread &Task : Data.Threads)
    KeptThreads.push_back(KeepsThread(Task));
  for (const SampleContext &Context : Data.Contexts)
    Kept.push_back(KeptThreads[Context.Thread.Index]);

  const KeyContext Keys = keyContext();
  for (const KeyTest &Test : Settings.Tests) {
    absl::flat_hash_map<uint64_t, bool> Passes;
    for (const auto &[Context, IsKept] : llvm::zip(Data.Contexts, Kept)) {
      const auto [Entry, IsNew] =
          Passes.try_emplace(Test.Key->Select(Keys, {Context}));
      if (IsNew)
        Entry->second = Test.accepts(Test.Key->Describe(Keys, Entry->first));
      IsKept &= Entry->second;
    }
  }
  return Kept;
}

void View::selectCode(const FilterSettings &Settings) {
  const Allowed<std::string_view> Objects(Settings.Objects);
  const Allowed<std::string> Symbols(llvm::to_vector(llvm::map_range(
      Settings.Symbols, [](auto &Name) { return withoutSpaces(Name); })));
  std::vector<uint8_t> KeptObjects;
  for (size_t I = 0; !Objects.empty() && I < Data.Objects.size(); ++I)
    KeptObjects.push_back(
        llvm::any_of(Data.Objects[I].names(), std::cref(Objects)));
  const std::string &Part = Settings.SymbolPart;
  const std::string PartAsName = withoutSpaces(Part);
  const FunctionNames *Shown = Part.empty() ? nullptr : &names();
  KeptFunctions = testFunctions(*this, [&](SiteId Which) {
    if (const LocationId Where = Sites[Which].Where;
        !Objects.empty() &&
        !(Where && KeptObjects[Data.Locations[Where].Object.Index]))
      return false;
    if (Symbols.empty() && !Shown)
      return true;
    const std::string_view Name = Sites.functionName(Which);
    const auto Spelt = spellings(Name);
    return !Name.empty() && llvm::any_of(Spelt, std::cref(Symbols)) &&
           (!Shown || holdsPart(Name, (*Shown)[Name], Part) ||
            llvm::StringRef(demangle(Name, Style)).contains(Part) ||
            llvm::is_contained(Spelt, PartAsName));
  });
}

/// A pattern finds a function by any name that an output gives it.
std::vector<uint8_t> View::matchFunctions(const std::string &Pattern) const {
  const llvm::Regex Expression(Pattern);
  const bool NamesParameters = llvm::StringRef(Pattern).contains("\\(");
  // Else `add` would find the addresses that happen to hold those digits.
  const bool NamesAddress = llvm::StringRef(Pattern).contains("0x");
  names();
  return testFunctions(*this, [&](SiteId Which) {
    const std::string Shown = shownName(Which);
    const auto AlsoMatches = [&](const std::string &Other) {
      return Other != Shown && Expression.match(Other);
    };
    if (Expression.match(Shown) || AlsoMatches(terminalSafe(Shown)))
      return true;
    if (const std::string_view Name = Sites.functionName(Which); !Name.empty())
      return AlsoMatches(demangle(Name, Style)) ||
             (isMangledForRuntime(Name) && AlsoMatches(std::string(Name))) ||
             (NamesParameters && AlsoMatches(demangle(Name, NameStyle::Full)));
    const uint64_t Position = Data.Locations[Sites[Which].Where].Position;
    return NamesAddress && (AlsoMatches(printed("0x%" PRIx64, Position)) ||
                            AlsoMatches(printed("0x%016" PRIx64, Position)));
  });
}

/// It finds hidden frames too, as in pprof.
View::Matches View::search(const std::string &Pattern) const {
  Matches Found;
  if (Pattern.empty())
    return Found;
  const std::vector<uint8_t> IsMatch = matchFunctions(Pattern);
  Found.ByLocation.resize(Data.Locations.size() + 1);
  for (size_t I = 0; I < Data.Locations.size(); ++I)
    for (const SiteId Which : Sites.allFrames(LocationId(I)))
      if (IsMatch[Sites.functionOf(Which)] && !hides(Which))
        Found.ByLocation[I] = Which;
  if (IsMatch[Sites.functionOf(Sites.truncatedRoot())])
    Found.Truncated = Sites.truncatedRoot();
  return Found;
}

SiteId View::Matches::in(const SampleCount &Sample, StackEnd End) const {
  if (!inUse())
    return {};
  if (const SiteId Own = ByLocation[Sample.Where.Index])
    return Own;
  for (const LocationId Caller : Sample.Callers)
    if (const SiteId Found = ByLocation[Caller.Index])
      return Found;
  return End == StackEnd::StackCopyTooSmall ? Truncated : SiteId();
}

void View::selectSamples(const FilterSettings &Settings) {
  const std::vector<uint8_t> KeptContexts = selectContexts(Settings);
  const Matches Focus = search(Settings.Focus),
                Ignore = search(Settings.Ignore),
                Parent = search(Settings.Parent),
                Idle = search(Settings.HideIdle ? IdlePattern : "");
  const auto IsIdle = [&](const SampleCount &Sample) {
    const MappedObject &Last =
        Data.Objects[Data.Locations[Sample.Where].Object];
    // On a critical path, every wait holds something up.
    return Data.Events[Data.context(Sample).Event].Measured !=
               TimeMeasure::CriticalPath &&
           Last.isMarker() &&
           Last.Name == marker::ofState(TaskState::Sleeping) &&
           Idle.in(Sample, StackEnd::Whole);
  };
  const bool KeepsAllCode = !llvm::is_contained(KeptFunctions, false);
  Passed.resize(Data.Samples.size());
  std::vector<SiteId> Parents(Parent.inUse() ? Passed.size() : 0);
  const auto Test = [&](size_t Row, std::vector<ContextCosts> &Into) {
    const SampleCount &Sample = Data.Samples[Row];
    const SampleContext &Context = Data.context(Sample);
    const Weight Cost = cost(Row);
    if (Settings.During && Cost.Samples == 0)
      return;
    const SiteId Own = own(Row);
    if (Parent.inUse())
      Parents[Row] = Parent.in(Sample, Context.End);
    const bool InContext =
        KeptContexts[Sample.Context.Index] &&
        (!Focus.inUse() || Focus.in(Sample, Context.End)) &&
        !Ignore.in(Sample, Context.End) &&
        (!Settings.OnlyWithParent || (Parent.inUse() && Parents[Row]));
    const bool InCode = KeepsAllCode || keepsCode(Own) ||
                        (Context.BranchFrom &&
                         keepsCode(SiteTable::sampled(Context.BranchFrom)));
    const bool IsHidden = hides(Own) || (Idle.inUse() && IsIdle(Sample));
    Passed[Row] =
        InContext * ContextTest + InCode * CodeTest + !IsHidden * NameTest;
    const auto CostIf = [&](bool Holds) { return Holds ? Cost : Weight(); };
    Into[Sample.Context.Index] +=
        {Cost, CostIf(Passed[Row] & NameTest), CostIf(keepsForCallers(Row)),
         CostIf(keeps(Row)), keepsForCallers(Row)};
  };
  // Each thread has sums for all the contexts.
  const Workers Few = Threads.atMost(
      Passed.size() / (RowsWorthAThread + 4 * Data.Contexts.size()));
  std::vector<std::vector<ContextCosts>> Parts(Few.count());
  parallelRanges(Few, Passed.size(),
                 [&](unsigned Part, size_t First, size_t End) {
                   Parts[Part].resize(Data.Contexts.size());
                   for (size_t Row = First; Row < End; ++Row)
                     Test(Row, Parts[Part]);
                 });
  for (Costs = std::move(Parts.front()); Parts.size() > 1; Parts.pop_back())
    for (const auto &[Sum, More] : llvm::zip(Costs, Parts.back()))
      Sum += More;

  Interner<std::pair<ContextId, SiteId>> Distinct;
  for (size_t Row = 0; Row < Parents.size(); ++Row)
    ShownContextOfRow.push_back(
        Distinct({Data.Samples[Row].Context, Parents[Row]}));
  WithParents = std::move(Distinct).take();
}

std::span<const uint32_t> View::rowsOf(EventId Event) const {
  if (RowsByEvent.empty()) {
    RowsByEvent.resize(Data.Events.size());
    for (uint32_t Row = 0; Row < Data.Samples.size(); ++Row)
      RowsByEvent[Data.context(Data.Samples[Row]).Event.Index].push_back(Row);
  }
  return RowsByEvent[Event.Index];
}

std::vector<uint8_t>
View::reachedLocations(std::span<const EventId> Events) const {
  std::vector<uint8_t> Reached(Data.Locations.size());
  for (const EventId Event : Events)
    for (const uint32_t Row : rowsOf(Event)) {
      const SampleCount &Sample = Data.Samples[Row];
      if (!keepsForCallers(Row))
        continue;
      const LocationId From = Data.context(Sample).BranchFrom;
      Reached[(From ? From : Sample.Where).Index] = true;
      for (const LocationId Caller : Sample.Callers)
        Reached[Caller.Index] = true;
    }
  return Reached;
}

std::vector<uint32_t> View::mapContexts(
    llvm::function_ref<uint32_t(const ShownContext &)> Number) const {
  std::vector<uint32_t> Numbers(std::max(Costs.size(), WithParents.size()));
  for (size_t I = 0; I < Numbers.size(); ++I) {
    const auto [Context, Parent] = I < WithParents.size()
                                       ? WithParents[I]
                                       : std::pair(ContextId(I), SiteId());
    Numbers[I] = costs(Context).IsShown
                     ? Number({Data.Contexts[Context], Parent})
                     : NoIndex;
  }
  return Numbers;
}

std::vector<uint32_t>
View::groupByEvent(std::span<const EventId> Events) const {
  std::vector<uint32_t> Places(Data.Events.size(), NoIndex);
  for (const auto [Place, Event] : llvm::enumerate(Events))
    if (Event)
      Places[Event.Index] = Place;
  return mapContexts(
      [&](const ShownContext &Context) { return Places[Context.Event.Index]; });
}

TraceSet View::trace(const Grouping &How) const {
  const bool WithCallers = How.Paths != Grouping::Frames::None;
  const bool WithOwnFrames = How.Paths == Grouping::Frames::All;
  const LocationClasses Classes(
      *this, WithCallers ? How.ClassOfSite : std::span<const uint32_t>());
  const ClassId Truncated(How.ClassOfSite[Sites.truncatedRoot().Index]);
  const auto TraceRows = [&](size_t First, size_t End, TraceSet &Into) {
    // Only neighbours are joined. They often differ just in their address
    // within one function, and finding the other equal ones costs more than it
    // saves.
    std::tuple<uint32_t, Stack<LocationId>, uint32_t, bool> Last;
    std::vector<ClassId> Path;
    for (size_t Row = First; Row < End; ++Row) {
      const SampleCount &Sample = Data.Samples[Row];
      const uint32_t Context = shownContext(Row);
      const GroupId Group(How.GroupOfContext[Context]);
      if (!Group || !(How.ForCallers ? keepsForCallers(Row) : keeps(Row)))
        continue;
      const ClassId Own(keeps(Row) ? How.ClassOfSite[own(Row).Index] : NoIndex);
      const bool IsWhole =
          Ends.empty() || (Ends[Row].Skipped == 0 &&
                           own(Row) == SiteTable::sampled(Sample.Where));
      const std::tuple Look(Context,
                            WithCallers ? Sample.Callers : Stack<LocationId>(),
                            !IsWhole        ? own(Row).Index
                            : WithOwnFrames ? Classes.keyOf(Sample.Where)
                                            : 0,
                            IsWhole);
      const bool Repeats =
          std::exchange(Last, Look) == Look && !Into.Traces.empty();
      if (Repeats && !How.ByRow && Into.Traces.back().Own == Own) {
        Into.Traces.back().Cost += cost(Row);
        continue;
      }
      Into.Traces.push_back(
          {How.ByRow ? GroupId(Row) : Group, Own,
           Repeats ? Into.Traces.back().Path : Stack<ClassId>(), cost(Row)});
      if (!WithCallers || Repeats)
        continue;
      Path.resize(std::max(Path.size(), 3 + (Sample.Callers.size() + 1) *
                                                Classes.longest()));
      ClassId *PathEnd = Path.data();
      if (!How.RootOfContext.empty())
        *PathEnd++ = ClassId(How.RootOfContext[Context]);
      if (Data.context(Sample).End == StackEnd::StackCopyTooSmall && Truncated)
        *PathEnd++ = Truncated;
      for (const LocationId Caller :
           llvm::reverse(Sample.Callers.frames().subspan(
               IsWhole ? 0 : Ends[Row].Skipped)))
        PathEnd = Classes.append(Caller, PathEnd);
      if (WithOwnFrames)
        PathEnd = IsWhole
                      ? Classes.append(Sample.Where, PathEnd)
                      : appendUpTo(own(Row), *this, How.ClassOfSite, PathEnd);
      Into.Traces.back().Path = Into.Paths.add({Path.data(), PathEnd});
    }
  };
  return collectTraces(Threads, Data.Samples.size(), TraceRows);
}

} // namespace llperf
