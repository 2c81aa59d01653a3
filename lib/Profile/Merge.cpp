#include "Profile/Merge.h"

#include "Profile/CountTables.h"
#include "Profile/Verify.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace llperf {
namespace {

/// Adds a row to a table unless one with its key is there. Unlike an Interner,
/// it compares only a part of each row, and leaves the rows open to change.
template <typename T, typename... Key> class RowsByKey {
public:
  Id<T> add(Table<T> &Rows, const T &Row, const Key &...Parts) {
    const uint32_t Number = Keys({Parts...});
    return Number == Rows.size() ? Rows.add(Row) : Id<T>(Number);
  }

private:
  Interner<std::tuple<Key...>> Keys;
};

/// How much a copy of a function's code can show.
auto richness(const FunctionCode &Code) {
  return std::pair(Code.hasBytes(), Code.Lines.size());
}

} // namespace

std::vector<EventId> mergeEvents(Table<Event> &Into,
                                 const Table<Event> &Others) {
  std::multimap<std::string, EventId> Unmatched;
  for (size_t Row = 0; Row < Into.size(); ++Row)
    Unmatched.emplace(Into[Row].Name, EventId(Row));
  std::vector<EventId> NewIds;
  for (const Event &Other : Others) {
    auto Match = Unmatched.lower_bound(Other.Name);
    if (Match == Unmatched.end() || Match->first != Other.Name) {
      EventId Added = NewIds.emplace_back(Into.add(Other));
      // It stays in its group only if it still follows the group's members.
      EventId Leader = NewIds[Other.GroupLeader.Index];
      bool Follows =
          Leader == Added || Into[Added.Index - 1].GroupLeader == Leader;
      Into[Added].GroupLeader = Follows ? Leader : Added;
      continue;
    }
    Event &Known = Into[NewIds.emplace_back(Match->second)];
    Unmatched.erase(Match);
    Known.HasCallChains |= Other.HasCallChains;
    Known.HasBranches |= Other.HasBranches;
    Known.HasCpu |= Other.HasCpu;
    Known.HasTime |= Other.HasTime;
    Known.HasCgroup |= Other.HasCgroup;
    Known.HasDataAddress |= Other.HasDataAddress;
    Known.HasDataSource |= Other.HasDataSource;
    Known.HasLatency |= Other.HasLatency;
    Known.HasWakers |= Other.HasWakers;
    Known.SampleInterval = std::max(Known.SampleInterval, Other.SampleInterval);
    Known.StackCopySize = std::max(Known.StackCopySize, Other.StackCopySize);
    Known.ChainLimit = std::max(Known.ChainLimit, Other.ChainLimit);
    for (const EventField &Field : Other.Fields)
      if (!Known.field(Field.Name))
        Known.Fields.push_back(Field);
    Known.RecordedSamples += Other.RecordedSamples;
    Known.LostSamples += Other.LostSamples;
  }
  return NewIds;
}

void noteWeights(Table<Event> &Events, const Query &Wanted) {
  for (Event &Known : Events)
    if (Wanted.countsEvent(Known.Name))
      Known.WeighedBy = Wanted.WeighBy;
}

struct ProfileMerger::State {
  /// All the objects with one identity. Hosts load a kernel or module at
  /// different addresses, so the first to be seen says where the sum has it.
  struct Binary {
    size_t Number = 0;
    ObjectId First;
    /// What to add to a position for the address that the names have.
    std::optional<uint64_t> NameBias;
  };

  Query Wanted;
  Workers Threads;
  Profile Sum;
  KeyTables Keys;
  /// A sample's innermost caller chooses its shard, so equal ones meet.
  std::vector<SampleTable> Shards;

  using Text = std::string;
  std::map<Text, Binary> Binaries;
  RowsByKey<Thread, Text, int32_t, int32_t, Text, Text> Tasks;
  RowsByKey<MappedObject, size_t, Text, Text, Text, uint64_t, int64_t> Objects;
  RowsByKey<Symbol, size_t, LinkAddress, uint64_t, Text> Symbols;
  RowsByKey<SourceFile, Text, Text> Sources;
  Interner<Text> Strings;
  absl::flat_hash_map<Text, uint32_t> FrameRuns;
  Interner<FieldValue> FieldValues;
  Interner<Payload> Payloads;
};

/// Brings one profile's rows into the sum, each when it is first needed.
class ProfileMerger::Importer {
public:
  Importer(State &Into, const Profile &Other)
      : Into(Into), Sum(Into.Sum), Wanted(Into.Wanted), Other(Other),
        FirstInput(Sum.Inputs.size()),
        Events(mergeEvents(Sum.Events, Other.Events)),
        Binaries(Other.Objects.size()) {
    llvm::append_range(Sum.Inputs, Other.Inputs);
    noteWeights(Sum.Events, Wanted);
  }

  void run(llvm::function_ref<bool(size_t)> Keep);

private:
  /// The id in the sum of one of Other's rows. How is passed on to import.
  template <typename T, typename... Arguments>
  Id<T> newId(Id<T> Old, Arguments... How) {
    if (!Old)
      return Old;
    std::vector<Id<T>> &Known = std::get<std::vector<Id<T>>>(NewIds);
    Known.resize(Other.table<T>().size());
    if (!Known[Old.Index])
      Known[Old.Index] = import(Other.table<T>()[Old], How...);
    return Known[Old.Index];
  }
  EventId newId(EventId Old) { return Events[Old.Index]; }
  InputId newId(InputId Old) { return InputId(FirstInput + Old.Index); }

  StringId import(const std::string &Text) {
    return StringId(Into.Strings(Text));
  }

  ThreadId import(const Thread &Task) {
    const Thread &Key = Wanted.ByTask ? Task : Thread();
    return Into.Tasks.add(Sum.Threads, Task, Task.Comm, Key.Pid, Key.Tid,
                          Key.LastComm, Key.ProcessComm);
  }

  ObjectId import(const MappedObject &Object) {
    State::Binary &Binary =
        Into.Binaries
            .try_emplace(Object.identity(), State::Binary{Into.Binaries.size()})
            .first->second;
    Binaries[&Object - Other.Objects.data()] = &Binary;
    // Without an id, what is found for it depends on more than its identity.
    const MappedObject &Key = Object.Id.empty() ? Object : MappedObject();
    const ObjectId New =
        Into.Objects.add(Sum.Objects, Object, Binary.Number, Object.Path,
                         Object.Name, Key.JitDumpPath, Key.InodeGeneration,
                         Key.Kind == ObjectKind::File ? Key.RecordedAt : 0);
    if (!Binary.First)
      Binary.First = New;
    MappedObject &Merged = Sum.Objects[New];
    Merged.Sources.fillFrom(Object.Sources);
    Merged.Runs = std::max(Merged.Runs, Object.Runs);
    Merged.ReferenceAddress = Sum.Objects[Binary.First].ReferenceAddress;
    Merged.KernelAddress = Sum.Objects[Binary.First].KernelAddress;
    return New;
  }

  SourceId import(const SourceFile &File) {
    const SourceId New =
        Into.Sources.add(Sum.Sources, File, File.Path, File.Checksum);
    if (!Sum.Sources[New].Text)
      Sum.Sources[New].Text = File.Text;
    return New;
  }

  CodeId import(FunctionCode Code, uint64_t Moved) {
    Code.moveBy(Moved);
    for (CodePart &Part : Code.Parts) {
      Part.Name = newId(Part.Name);
      for (CodeReference &Reference : Part.References)
        Reference.Name = newId(Reference.Name);
    }
    for (CodeLine &Line : Code.Lines) {
      Line.Function = newId(Line.Function);
      Line.File = newId(Line.File);
    }
    for (CodeTarget &Target : Code.Targets)
      Target.Name = newId(Target.Name);
    return Sum.Code.add(std::move(Code));
  }

  /// Owner is the old id of an object that has it.
  SymbolId import(Symbol Function, ObjectId Owner, uint64_t Moved) {
    const CodeId OldCode = std::exchange(Function.Code, {});
    Function.Object = newId(Owner);
    Function.Start = Function.Start + Moved;
    // Sizes from kallsyms include padding, so only a JIT's tell functions
    // apart.
    const bool IsJit = Other.Objects[Owner].Kind == ObjectKind::Jit;
    const SymbolId New = Into.Symbols.add(
        Sum.Symbols, Function, Binaries[Owner.Index]->Number, Function.Start,
        IsJit ? Function.Size : 0, Function.Name);
    Sum.Symbols[New].Size = std::max(Sum.Symbols[New].Size, Function.Size);
    CodeId &Known = Sum.Symbols[New].Code;
    if (OldCode &&
        (!Known || richness(Other.Code[OldCode]) > richness(Sum.Code[Known])))
      Known = newId(OldCode, Moved);
    else if (OldCode) // This copy may bring the source text.
      for (const CodeLine &Line : Other.Code[OldCode].Lines)
        if (Line.File && Other.Sources[Line.File].Text)
          newId(Line.File);
    return New;
  }

  LocationId import(const Location &Old) {
    Location New = Old;
    New.Object = newId(Old.Object);
    const MappedObject &Object = Other.Objects[Old.Object];
    if (Object.isRelocated())
      New.Position +=
          Sum.Objects[New.Object].ReferenceAddress - Object.ReferenceAddress;
    const bool WithNames = Wanted.Depth != Detail::Objects;
    if (!WithNames || (!Old.Function && Old.Address.Value == Old.Position)) {
      New.Address = LinkAddress(New.Position);
    } else if (Object.isRelocated()) {
      // Names from kallsyms have their host's addresses, not the linker's.
      std::optional<uint64_t> &Bias = Binaries[Old.Object.Index]->NameBias;
      Bias = Bias.value_or(Old.Address.Value - New.Position);
      New.Address = LinkAddress(New.Position + *Bias);
    }
    New.Function = newId(WithNames ? Old.Function : SymbolId(), Old.Object,
                         New.Address - Old.Address);
    New.Reason = WithNames ? Old.Reason : Unresolved::No;
    New.IsDoubtful &= WithNames;
    importFrames(Old, New);
    return Into.Keys.location(New);
  }

  PayloadId import(const Payload &Traced) {
    Payload Kept{Wanted.Payloads.Text ? Traced.Text : ""};
    for (const FieldValueId Field : Traced.Fields)
      if (Wanted.Payloads.hasField(Other.FieldValues[Field].Name))
        Kept.Fields.emplace_back(Into.FieldValues(Other.FieldValues[Field]));
    return PayloadId(Into.Payloads(Kept));
  }

  AccessId import(const DataAccess &All) {
    const AccessParts &Parts = Wanted.Accesses;
    const bool IsUnmapped =
        All.Mapping && Other.Objects[All.Mapping].Kind == ObjectKind::Unknown;
    const uint64_t Mask =
        Parts.Variable && IsUnmapped ? AccessParts::Byte : Parts.AddressMask;
    return AccessId(Into.Keys.Accesses(
        {.Mapping = newId(Parts.locates() ? All.Mapping : ObjectId()),
         .Variable = newId(Parts.Variable ? All.Variable : LocationId()),
         .Address = RuntimeAddress(All.Address.Value & Mask),
         .Source = Parts.Source ? All.Source : 0,
         .Latency = Parts.Latency ? All.Latency : 0,
         .InKernel = Parts.locates() && All.InKernel}));
  }

  void importFrames(const Location &Old, Location &New) {
    New.FirstFrame = New.FrameCount = 0;
    if (Old.FrameCount == 0 || Wanted.Depth < Detail::Lines)
      return;
    const bool WithInlines = Wanted.Depth == Detail::Inlines;
    const size_t First = Sum.Frames.size();
    New.FrameCount = WithInlines ? Old.FrameCount : 1;
    for (Frame Next : Other.frames(Old).first(New.FrameCount)) {
      Next.Function = WithInlines ? newId(Next.Function) : StringId();
      Next.File = newId(Next.File);
      Sum.Frames.push_back(Next);
    }
    static_assert(std::has_unique_object_representations_v<Frame>);
    const auto [Run, IsNew] = Into.FrameRuns.try_emplace(
        {reinterpret_cast<const char *>(&Sum.Frames[First]),
         New.FrameCount * sizeof(Frame)},
        First);
    New.FirstFrame = Run->second;
    if (!IsNew)
      Sum.Frames.resize(First);
  }

  /// Names get their ids in the order of locations, which unlike that of
  /// samples does not depend on threads.
  void importLocations(const std::vector<bool> &Kept) {
    std::vector<uint8_t> Locations(Other.Locations.size());
    std::vector<uint8_t> Strings(Other.Strings.size());
    std::vector<uint8_t> Contexts(Other.Contexts.size());
    const auto Use = [&](LocationId Where) { Locations[Where.Index] = true; };
    for (size_t Row = 0; Row < Kept.size(); ++Row)
      if (const SampleCount &Sample = Other.Samples[Row]; Kept[Row]) {
        Contexts[Sample.Context.Index] = true;
        Use(Sample.Where);
        llvm::for_each(callersOf(Sample), Use);
      }
    for (size_t Row = 0; Row < Contexts.size(); ++Row) {
      const SampleContext Context = Contexts[Row]
                                        ? narrowed(Other.Contexts[Row], Wanted)
                                        : SampleContext();
      forEachId(Context, Use);
      forEachId(Context, [&](StringId Text) { Strings[Text.Index] = true; });
      if (const LocationId Variable = Other.access(Context).Variable;
          Variable && Wanted.Accesses.Variable)
        Use(Variable);
    }
    for (size_t Row = 0; Row < Strings.size(); ++Row)
      if (Strings[Row])
        newId(StringId(Row));
    for (size_t Row = 0; Row < Locations.size(); ++Row)
      if (Locations[Row])
        newId(LocationId(Row));
  }

  std::span<const LocationId> callersOf(const SampleCount &Sample) const {
    const size_t Most = Wanted.Stacks ? std::max(Wanted.MaxStack, 1U) - 1 : 0;
    return {Sample.Callers.begin(), std::min(Sample.Callers.size(), Most)};
  }

  Weight weighed(const SampleCount &Sample) const {
    const std::string &By = Wanted.WeighBy;
    const SampleContext &Context = Other.context(Sample);
    const auto [Samples, Period] = Sample.Cost;
    // Recordings were weighed as they were counted.
    if (By == Other.Events[Context.Event].WeighedBy)
      return Sample.Cost;
    if (const FieldValueId Field = Other.field(Context.Payload, By))
      return {Samples, llvm::SaturatingMultiply(
                           Period, weightOf(Other.FieldValues[Field].Number))};
    const uint64_t Each =
        By == LatencyName ? weightOfLatency(Other.access(Context).Latency) : 0;
    return {Samples, llvm::SaturatingMultiply(Samples, Each)};
  }

  State &Into;
  Profile &Sum;
  const Query &Wanted;
  const Profile &Other;
  size_t FirstInput;
  // By old id.
  std::vector<EventId> Events;
  std::vector<State::Binary *> Binaries;
  template <typename... T> using Ids = std::tuple<std::vector<Id<T>>...>;
  Ids<std::string, Thread, MappedObject, SourceFile, FunctionCode, Symbol,
      Location, Payload, DataAccess>
      NewIds;
};

void ProfileMerger::Importer::run(llvm::function_ref<bool(size_t)> Keep) {
  std::vector<bool> Kept(Other.Samples.size(), true);
  for (size_t Row = 0; Keep && Row < Kept.size(); ++Row)
    Kept[Row] = Keep(Row);
  importLocations(Kept);

  // By old context, for a whole stack and then for one that is cut here.
  std::vector<ContextId> Contexts(2 * Other.Contexts.size());
  const auto ContextOf = [&](const SampleCount &Sample) -> ContextId & {
    const bool IsCut =
        Wanted.Stacks && Sample.Callers.size() >= Wanted.MaxStack;
    return Contexts[2 * size_t(Sample.Context.Index) + IsCut];
  };
  for (size_t Row = 0; Row < Kept.size(); ++Row) {
    ContextId &New = ContextOf(Other.Samples[Row]);
    if (New || !Kept[Row])
      continue;
    SampleContext Context = narrowed(Other.context(Other.Samples[Row]), Wanted);
    forEachId(Context, [&]<typename T>(Id<T> &Old) { Old = newId(Old); });
    if ((&New - Contexts.data()) % 2 != 0)
      Context.End = StackEnd::DepthLimit;
    New = Into.Keys.context(Context);
  }

  const std::vector<LocationId> &Locations =
      std::get<std::vector<LocationId>>(NewIds);
  std::vector<uint32_t> NewRows(Wanted.Listing ? Kept.size() : 0);
  const size_t Shards = Into.Shards.size();
  parallelFor(Into.Threads, Shards, [&](size_t Shard, unsigned) {
    std::vector<LocationId> Callers;
    for (size_t Row = 0; Row < Kept.size(); ++Row) {
      const SampleCount &Sample = Other.Samples[Row];
      const std::span<const LocationId> Old = callersOf(Sample);
      if (!Kept[Row] ||
          Locations[(Old.empty() ? Sample.Where : Old[0]).Index].Index %
                  Shards !=
              Shard)
        continue;
      Callers.clear();
      for (const LocationId Where : Old)
        Callers.push_back(Locations[Where.Index]);
      Into.Shards[Shard].count({ContextOf(Sample),
                                Locations[Sample.Where.Index],
                                {},
                                weighed(Sample)},
                               Callers);
      if (Wanted.Listing)
        NewRows[Row] = Into.Shards[Shard].lastRow();
    }
  });
  for (ListedSample Sample : Other.Listing)
    if (Kept[Sample.Row]) {
      Sample.Row = NewRows[Sample.Row];
      Sample.Number += Sum.SpanLengths.size();
      Into.Shards.front().Listing.push_back(Sample);
    }
  llvm::append_range(Sum.SpanLengths, Other.SpanLengths);
  for (ListedRecord Next : Other.Records) {
    Next.Look += Sum.RecordLooks.size();
    Sum.Records.push_back(Next);
  }
  llvm::append_range(Sum.RecordLooks, Other.RecordLooks);
}

ProfileMerger::ProfileMerger(const Query &Wanted, Workers Threads,
                             Table<Event> Events)
    : Self(std::make_unique<State>(State{Wanted, Threads})) {
  // Each shard looks at every sample, so more would gain little. With one,
  // listed samples of the same time stay in the order of their inputs.
  constexpr size_t MostShards = 8;
  Self->Shards.resize(Threads.atMost(Wanted.Listing ? 1 : MostShards).count());
  for (Event &Known : Events)
    Known.RecordedSamples = Known.LostSamples = 0;
  Self->Sum.Events = std::move(Events);
  Self->Sum.HasStacks = Wanted.Stacks;
}

ProfileMerger::~ProfileMerger() = default;

void ProfileMerger::add(const Profile &Other,
                        llvm::function_ref<bool(size_t)> Keep) {
  Importer(*Self, Other).run(Keep);
}

Profile ProfileMerger::finish() && {
  Profile &Sum = Self->Sum;
  std::vector<CountTables> Shares;
  for (SampleTable &Shard : Self->Shards)
    Shares.push_back({&Self->Keys, &Shard});
  gather(Shares, Sum, Self->Threads);
  std::ranges::stable_sort(Sum.Records, {}, &ListedRecord::Time);
  Sum.Strings = {std::move(Self->Strings).take()};
  Sum.Payloads = {std::move(Self->Payloads).take()};
  Sum.FieldValues = {std::move(Self->FieldValues).take()};
  assertValid(Sum);
  return std::move(Sum);
}

} // namespace llperf
