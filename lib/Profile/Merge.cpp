#include "Profile/Merge.h"

#include "Profile/CountTables.h"
#include "Profile/Normalize.h"
#include "Support/Interner.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <map>

namespace llperf {
namespace {

/// Joins parts into a key that is equal only if they all are.
class Key {
public:
  Key &operator<<(uint64_t Number) {
    Text.append(reinterpret_cast<const char *>(&Number), sizeof(Number));
    return *this;
  }
  Key &operator<<(std::string_view Part) {
    (*this << Part.size()).Text += Part;
    return *this;
  }
  std::string Text;
};

/// Adds a row to a table unless one with its key is there. Unlike an Interner,
/// it compares only a part of each row, and leaves the rows open to change.
template <typename T> class RowsByKey {
public:
  Id<T> add(Table<T> &Rows, const std::string &Identity, const T &Row) {
    Id<T> &Known = Ids[Identity];
    if (!Known)
      Known = Rows.add(Row);
    return Known;
  }

private:
  absl::flat_hash_map<std::string, Id<T>> Ids;
};

/// How much a copy of a function's code can show.
auto richness(const FunctionCode &Code) {
  return std::pair(!Code.Parts.empty() && !Code.Parts.front().Bytes.empty(),
                   Code.Lines.size());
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
  Query Wanted;
  bool AreNamed = false;
  Profile Sum;
  CountTables Counts;
  RowsByKey<Thread> Threads;
  RowsByKey<MappedObject> Objects;
  RowsByKey<Symbol> Symbols;
  RowsByKey<SourceFile> Sources;
  RowsByKey<std::string> Strings;
  absl::flat_hash_map<std::string, uint32_t> FrameRuns;
  Interner<FieldValue> FieldValues;
  Interner<Payload> Payloads;
};

/// Brings one profile's rows into the sum, each when it is first needed.
class ProfileMerger::Importer {
public:
  Importer(State &Into, const Profile &Other)
      : Into(Into), Sum(Into.Sum), Wanted(Into.Wanted), Other(Other),
        Threads(Other.Threads.size()), Objects(Other.Objects.size()),
        Symbols(Other.Symbols.size()), Strings(Other.Strings.size()),
        Code(Other.Code.size()), Locations(Other.Locations.size()),
        Stacks(Other.Stacks.size()), Payloads(Other.Payloads.size()) {}

  void run(llvm::function_ref<bool(const SampleKey &)> Keep);

private:
  template <typename T, typename Maker>
  static Id<T> once(std::vector<Id<T>> &Done, Id<T> Old, Maker Make) {
    if (Old && !Done[Old.Index])
      Done[Old.Index] = Make();
    return Old ? Done[Old.Index] : Old;
  }

  bool isWanted(const SampleKey &Sample) const;
  void importInOrder(const std::vector<bool> &Kept);
  StringId string(StringId Old);
  ThreadId thread(ThreadId Old);
  ObjectId object(ObjectId Old);
  SourceId source(SourceId Old);
  CodeId code(CodeId Old);
  SymbolId symbol(SymbolId Old);
  void importFrames(const Location &Old, Location &New);
  LocationId location(LocationId Old);
  StackId stack(StackId Old, StackEnd &End);
  PayloadId payload(PayloadId Old);
  AccessId access(AccessId Old);
  Weight weighed(const SampleCount &Sample) const;

  State &Into;
  Profile &Sum;
  const Query &Wanted;
  const Profile &Other;
  // New ids by old.
  std::vector<ThreadId> Threads;
  std::vector<ObjectId> Objects;
  std::vector<SymbolId> Symbols;
  std::vector<StringId> Strings;
  std::vector<CodeId> Code;
  std::vector<LocationId> Locations;
  std::vector<StackId> Stacks;
  std::vector<PayloadId> Payloads;
  std::vector<uint32_t> Depths;
};

StringId ProfileMerger::Importer::string(StringId Old) {
  return once(Strings, Old, [&] {
    return Into.Strings.add(Sum.Strings, Other.Strings[Old],
                            Other.Strings[Old]);
  });
}

ThreadId ProfileMerger::Importer::thread(ThreadId Old) {
  return once(Threads, Old, [&] {
    const Thread &Task = Other.Threads[Old];
    Key Identity;
    Identity << Task.Comm;
    if (Wanted.ByTask)
      Identity << Task.Pid << Task.Tid << Task.LastComm << Task.ProcessComm;
    return Into.Threads.add(Sum.Threads, Identity.Text, Task);
  });
}

ObjectId ProfileMerger::Importer::object(ObjectId Old) {
  return once(Objects, Old, [&] {
    const MappedObject &Object = Other.Objects[Old];
    Key Identity;
    Identity << uint64_t(Object.Kind) << Object.Path << Object.Name
             << Object.Id.bytes() << Object.ReferenceAddress.Value;
    if (Object.Id.empty())
      Identity << Object.DeviceMajor << Object.DeviceMinor << Object.Inode
               << Object.InodeGeneration << Object.JitDumpPath;
    // Whether a file without an id has changed depends on when it was recorded.
    if (Object.Id.empty() && Object.Kind == ObjectKind::File && !Into.AreNamed)
      Identity << Object.RecordedAt;
    return Into.Objects.add(Sum.Objects, Identity.Text, Object);
  });
}

SourceId ProfileMerger::Importer::source(SourceId Old) {
  if (!Old)
    return Old;
  const SourceFile &File = Other.Sources[Old];
  SourceId New = Into.Sources.add(
      Sum.Sources, (Key() << File.Path << File.Checksum).Text, File);
  if (!Sum.Sources[New].Text)
    Sum.Sources[New].Text = File.Text;
  return New;
}

CodeId ProfileMerger::Importer::code(CodeId Old) {
  return once(Code, Old, [&] {
    FunctionCode Copy = Other.Code[Old];
    for (CodePart &Part : Copy.Parts) {
      Part.Name = string(Part.Name);
      for (CodeReference &Reference : Part.References)
        Reference.Name = string(Reference.Name);
    }
    for (CodeLine &Line : Copy.Lines) {
      Line.Function = string(Line.Function);
      Line.File = source(Line.File);
    }
    for (CodeTarget &Target : Copy.Targets)
      Target.Name = string(Target.Name);
    return Sum.Code.add(std::move(Copy));
  });
}

SymbolId ProfileMerger::Importer::symbol(SymbolId Old) {
  return once(Symbols, Old, [&] {
    Symbol Function = Other.Symbols[Old];
    CodeId OldCode = std::exchange(Function.Code, {});
    Function.Object = object(Function.Object);
    Key Identity;
    Identity << Function.Object.Index << Function.Start.Value << Function.Size
             << Function.Name;
    SymbolId New = Into.Symbols.add(Sum.Symbols, Identity.Text, Function);
    CodeId &Known = Sum.Symbols[New].Code;
    if (OldCode &&
        (!Known || richness(Other.Code[OldCode]) > richness(Sum.Code[Known])))
      Known = code(OldCode);
    else if (OldCode) // This copy may bring the source text.
      for (const CodeLine &Line : Other.Code[OldCode].Lines)
        if (Line.File && Other.Sources[Line.File].Text)
          source(Line.File);
    return New;
  });
}

void ProfileMerger::Importer::importFrames(const Location &Old, Location &New) {
  New.FirstFrame = New.FrameCount = 0;
  if (Old.FrameCount == 0 || Wanted.Depth < Detail::Lines)
    return;
  bool WithInlines = Wanted.Depth == Detail::Inlines;
  size_t First = Sum.Frames.size();
  Key Identity;
  for (Frame Next : Other.frames(Old).first(WithInlines ? Old.FrameCount : 1)) {
    Next.Function = WithInlines ? string(Next.Function) : StringId();
    Next.File = string(Next.File);
    Identity << Next.Function.Index << Next.File.Index << Next.Line
             << Next.Column;
    Sum.Frames.push_back(Next);
  }
  auto [Run, IsNew] = Into.FrameRuns.try_emplace(Identity.Text, First);
  New.FirstFrame = Run->second;
  New.FrameCount = Sum.Frames.size() - First;
  if (!IsNew)
    Sum.Frames.resize(First);
}

LocationId ProfileMerger::Importer::location(LocationId Old) {
  return once(Locations, Old, [&] {
    Location Where = Other.Locations[Old];
    Where.Object = object(Where.Object);
    Where.Function = symbol(Where.Function);
    importFrames(Other.Locations[Old], Where);
    return Into.Counts.location(Where);
  });
}

StackId ProfileMerger::Importer::stack(StackId Old, StackEnd &End) {
  bool TooDeep = Depths[Old.Index] > std::max(Wanted.MaxStack, 1U);
  if (TooDeep)
    End = StackEnd::DepthLimit;
  std::vector<StackId> Path;
  for (; Old && (TooDeep ? Path.size() < std::max(Wanted.MaxStack, 1U)
                         : !Stacks[Old.Index]);
       Old = Other.Stacks[Old].Caller)
    Path.push_back(Old);
  StackId New = Old && !TooDeep ? Stacks[Old.Index] : StackId();
  for (; !Path.empty(); Path.pop_back()) {
    New = Into.Counts.stack(New, location(Other.Stacks[Path.back()].Where));
    if (!TooDeep)
      Stacks[Path.back().Index] = New;
  }
  return New;
}

PayloadId ProfileMerger::Importer::payload(PayloadId Old) {
  const PayloadParts &Parts = Wanted.Payloads;
  return once(Payloads, Parts.any() ? Old : PayloadId(), [&] {
    Payload Kept{Parts.Text ? Other.Payloads[Old].Text : ""};
    for (FieldValueId Field : Other.Payloads[Old].Fields)
      if (Parts.hasField(Other.FieldValues[Field].Name))
        Kept.Fields.emplace_back(Into.FieldValues(Other.FieldValues[Field]));
    return PayloadId(Into.Payloads(Kept));
  });
}

AccessId ProfileMerger::Importer::access(AccessId Old) {
  const AccessParts &Parts = Wanted.Accesses;
  if (!Old || !Parts.any())
    return {};
  const DataAccess &All = Other.Accesses[Old];
  const bool IsUnmapped =
      All.Mapping && Other.Objects[All.Mapping].Kind == ObjectKind::Unknown;
  const uint64_t Mask =
      Parts.Variable && IsUnmapped ? AccessParts::Byte : Parts.AddressMask;
  return Into.Counts.access(
      {.Mapping = object(Parts.locates() ? All.Mapping : ObjectId()),
       .Variable = location(Parts.Variable ? All.Variable : LocationId()),
       .Address = RuntimeAddress(All.Address.Value & Mask),
       .Source = Parts.Source ? All.Source : 0,
       .Latency = Parts.Latency ? All.Latency : 0,
       .InKernel = Parts.locates() && All.InKernel});
}

Weight ProfileMerger::Importer::weighed(const SampleCount &Sample) const {
  const std::string &By = Wanted.WeighBy;
  const Event &Counted = Other.Events[Sample.Key.Event];
  auto [Samples, Period] = Sample.Cost;
  // Recordings were weighed as they were counted.
  if (By == Counted.WeighedBy)
    return Sample.Cost;
  if (FieldValueId Field = Other.field(Sample.Key.Payload, By))
    return {Samples, llvm::SaturatingMultiply(
                         Period, weightOf(Other.FieldValues[Field].Number))};
  uint64_t Each =
      By == LatencyName ? weightOfLatency(Other.access(Sample.Key).Latency) : 0;
  return {Samples, llvm::SaturatingMultiply(Samples, Each)};
}

bool ProfileMerger::Importer::isWanted(const SampleKey &Sample) const {
  // Recordings were counted for this very query.
  if (!Into.AreNamed)
    return true;
  if (!Wanted.countsEvent(Other.Events[Sample.Event].Name))
    return false;
  if (!Wanted.Cpus.empty() &&
      std::find(Wanted.Cpus.begin(), Wanted.Cpus.end(), uint32_t(Sample.Cpu)) ==
          Wanted.Cpus.end())
    return false;
  return Sample.BranchFrom ? Wanted.Branches
                           : !Wanted.Branches || Wanted.SamplesToo;
}

/// Names get their ids in the order of locations, which unlike that of samples
/// does not depend on threads.
void ProfileMerger::Importer::importInOrder(const std::vector<bool> &Kept) {
  std::vector<bool> UsedLocations(Locations.size()), UsedStacks(Stacks.size());
  std::vector<bool> UsedStrings(Strings.size());
  auto Use = [](std::vector<bool> &Used, auto Row) {
    if (Row)
      Used[Row.Index] = true;
  };
  for (size_t Row = 0; Row < Kept.size(); ++Row) {
    if (!Kept[Row])
      continue;
    const SampleKey &Sample = Other.Samples[Row].Key;
    Use(UsedLocations, Sample.Where);
    Use(UsedLocations, Sample.BranchFrom);
    Use(UsedStacks, Wanted.Stacks ? Sample.Stack : StackId());
    Use(UsedStrings, Sample.Cgroup);
    if (Wanted.Accesses.Variable)
      Use(UsedLocations, Other.access(Sample).Variable);
  }
  for (size_t Row = Stacks.size(); Row-- > 0;)
    if (UsedStacks[Row]) {
      Use(UsedStacks, Other.Stacks[Row].Caller);
      Use(UsedLocations, Other.Stacks[Row].Where);
    }
  for (size_t Row = 0; Row < Strings.size(); ++Row)
    if (UsedStrings[Row])
      string(StringId(Row));
  for (size_t Row = 0; Row < Locations.size(); ++Row)
    if (UsedLocations[Row])
      location(LocationId(Row));
}

void ProfileMerger::Importer::run(
    llvm::function_ref<bool(const SampleKey &)> Keep) {
  Sum.Inputs.insert(Sum.Inputs.end(), Other.Inputs.begin(), Other.Inputs.end());
  std::vector<EventId> Events = mergeEvents(Sum.Events, Other.Events);
  noteWeights(Sum.Events, Wanted);
  for (const StackNode &Node : Other.Stacks)
    Depths.push_back(Node.Caller ? Depths[Node.Caller.Index] + 1 : 1);
  std::vector<bool> Kept;
  Kept.reserve(Other.Samples.size());
  for (const SampleCount &Sample : Other.Samples)
    Kept.push_back(isWanted(Sample.Key) && (!Keep || Keep(Sample.Key)));
  importInOrder(Kept);

  std::vector<uint32_t> Rows(Kept.size());
  for (size_t Row = 0; Row < Kept.size(); ++Row) {
    if (!Kept[Row])
      continue;
    SampleKey Sample = Other.Samples[Row].Key;
    Sample.Event = Events[Sample.Event.Index];
    Sample.Thread = thread(Sample.Thread);
    Sample.Where = location(Sample.Where);
    Sample.BranchFrom = location(Sample.BranchFrom);
    Sample.Cgroup = Wanted.ByCgroup ? string(Sample.Cgroup) : StringId();
    Sample.Cpu = Wanted.ByCpu ? Sample.Cpu : -1;
    Sample.End = Wanted.Stacks ? Sample.End : StackEnd::Whole;
    Sample.Stack = Wanted.Stacks ? stack(Sample.Stack, Sample.End) : StackId();
    Sample.Payload = payload(Sample.Payload);
    Sample.Access = access(Sample.Access);
    Into.Counts.count(Sample, weighed(Other.Samples[Row]));
    if (!Other.Listing.empty())
      Rows[Row] = Into.Counts.lastRow();
  }
  for (ListedSample Sample : Other.Listing)
    if (Kept[Sample.Row]) {
      Sample.Row = Rows[Sample.Row];
      Into.Counts.list(Sample);
    }
}

ProfileMerger::ProfileMerger(const Query &Wanted, Stage Inputs,
                             Table<Event> Events)
    : Self(std::make_unique<State>()) {
  Self->Wanted = Wanted;
  Self->AreNamed = Inputs == Stage::Named;
  for (Event &Known : Events)
    Known.RecordedSamples = Known.LostSamples = 0;
  Self->Sum.Events = std::move(Events);
}

ProfileMerger::~ProfileMerger() = default;

void ProfileMerger::add(const Profile &Other,
                        llvm::function_ref<bool(const SampleKey &)> Keep) {
  Importer(*Self, Other).run(Keep);
}

Profile ProfileMerger::finish() && {
  std::move(Self->Counts).moveInto(Self->Sum);
  Self->Sum.Payloads = {std::move(Self->Payloads).take()};
  Self->Sum.FieldValues = {std::move(Self->FieldValues).take()};
  normalize(Self->Sum);
  return std::move(Self->Sum);
}

} // namespace llperf
