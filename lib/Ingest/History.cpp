#include "Ingest/History.h"

#include "Ingest/Overlays.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/SmallVector.h"

#include <mutex>

namespace llperf {
namespace {

/// A value that changes over time. It starts as T().
template <typename T> class Timeline {
public:
  T latest() const { return Changes.empty() ? T() : Changes.back().second; }

  /// Its last few values, newest first.
  llvm::SmallVector<T, 4> recent() const {
    llvm::SmallVector<T, 4> Values;
    for (auto Next = Changes.rbegin();
         Next != Changes.rend() && Values.size() < 4; ++Next)
      Values.push_back(Next->second);
    return Values;
  }

  void set(uint64_t Time, T Value) {
    if (!Changes.empty() && Changes.back().first >= Time)
      Changes.back().second = Value;
    else
      Changes.emplace_back(Time, Value);
  }

  /// Also narrows Valid to the time for which the answer holds.
  T at(uint64_t Time, TimeRange &Valid) const {
    auto Next = std::partition_point(
        Changes.begin(), Changes.end(),
        [&](const auto &Change) { return Change.first <= Time; });
    if (Next != Changes.end())
      Valid.Last = std::min(Valid.Last, Next->first - 1);
    if (Next == Changes.begin())
      return T();
    Valid.First = std::max(Valid.First, std::prev(Next)->first);
    return std::prev(Next)->second;
  }

private:
  std::vector<std::pair<uint64_t, T>> Changes;
};

struct NamedTask {
  ThreadId Own;
  /// The first thread with the same name. Own while that may still change.
  ThreadId Namesake;
};

} // namespace

class History::Tasks {
public:
  Timeline<AddressSpaces::State> Kernel;
  absl::flat_hash_map<int32_t, Timeline<AddressSpaces::State>> Processes;
  absl::flat_hash_map<uint64_t, StringId> Cgroups;
  Table<std::string> Strings;

  void apply(const CommRecord &Comm, uint64_t Time);
  void apply(const ForkRecord &Fork, uint64_t Time);
  void noteExit(const ForkRecord &Exit, uint64_t Time) {
    const ThreadId Task = latest(Exit.Pid, Exit.Tid);
    Threads[Task].ExitedAt = Time;
  }
  NamedTask threadAt(int32_t Pid, int32_t Tid, uint64_t Time, TimeRange &Valid);
  int32_t processOf(ThreadId Task);
  Table<Thread> finish();

private:
  /// Beside each Thread.
  struct Lineage {
    bool IsNamed = false;
    /// The same thread under its next name.
    ThreadId Renamed;
    /// Its process's first thread, as named when this entry was made.
    ThreadId Leader;
  };

  ThreadId add(int32_t Pid, int32_t Tid, std::optional<std::string_view> Name);
  ThreadId unannounced(int32_t Pid, int32_t Tid);
  ThreadId latest(int32_t Pid, int32_t Tid);
  void assign(int32_t Tid, uint64_t Time, ThreadId Task);

  absl::flat_hash_map<int32_t, Timeline<NamedTask>> ByTid;
  absl::flat_hash_map<std::string, ThreadId> FirstWithName;
  /// Samples add threads that no record has named, so these need the lock.
  std::mutex Lock;
  Table<Thread> Threads;
  std::vector<Lineage> Lineages;
  absl::flat_hash_map<std::pair<int32_t, int32_t>, ThreadId> Unannounced;
};

ThreadId History::Tasks::add(int32_t Pid, int32_t Tid,
                             std::optional<std::string_view> Name) {
  auto Leader = Pid == Tid ? ByTid.end() : ByTid.find(Pid);
  Lineages.push_back(
      {Name.has_value(),
       {},
       Leader == ByTid.end() ? ThreadId() : Leader->second.latest().Own});
  return Threads.add(
      {Pid, Tid, Name ? std::string(*Name) : ":" + std::to_string(Tid)});
}

/// The thread as it was before any record told of it.
ThreadId History::Tasks::unannounced(int32_t Pid, int32_t Tid) {
  std::scoped_lock Guard(Lock);
  ThreadId &Known = Unannounced[{Pid, Tid}];
  if (!Known)
    Known = Pid == 0 && Tid == 0 ? add(0, 0, "swapper")
                                 : add(Pid, Tid, std::nullopt);
  return Known;
}

ThreadId History::Tasks::latest(int32_t Pid, int32_t Tid) {
  auto Known = ByTid.find(Tid);
  // Under another pid it is an earlier thread, whose number was reused.
  if (Known != ByTid.end() && Threads[Known->second.latest().Own].Pid == Pid)
    return Known->second.latest().Own;
  return unannounced(Pid, Tid);
}

void History::Tasks::assign(int32_t Tid, uint64_t Time, ThreadId Task) {
  const ThreadId Namesake =
      Lineages[Task.Index].IsNamed
          ? FirstWithName.try_emplace(Threads[Task].Comm, Task).first->second
          : Task;
  ByTid[Tid].set(Time, {Task, Namesake});
}

void History::Tasks::apply(const CommRecord &Comm, uint64_t Time) {
  if (Comm.IsExec)
    Processes[Comm.Pid].set(Time, {});
  ThreadId Task = latest(Comm.Pid, Comm.Tid);
  if (!Lineages[Task.Index].IsNamed) {
    // Its earlier samples take its first name too.
    Threads[Task].Comm = Comm.Name;
    Lineages[Task.Index].IsNamed = true;
  } else if (Threads[Task].Comm != Comm.Name) {
    ThreadId Renamed = add(Comm.Pid, Comm.Tid, Comm.Name);
    Lineages[Task.Index].Renamed = Renamed;
    Threads[Renamed].ForkedAt = Threads[Task].ForkedAt;
    Task = Renamed;
  }
  assign(Comm.Tid, Time, Task);
}

void History::Tasks::apply(const ForkRecord &Fork, uint64_t Time) {
  if (Fork.Synthesized && ByTid.contains(Fork.Tid))
    return;
  ThreadId Parent = latest(Fork.ParentPid, Fork.ParentTid);
  std::string Name = Threads[Parent].Comm;
  ThreadId Child = Lineages[Parent.Index].IsNamed
                       ? add(Fork.Pid, Fork.Tid, Name)
                       : add(Fork.Pid, Fork.Tid, std::nullopt);
  Threads[Child].ForkedAt = Time;
  assign(Fork.Tid, Time, Child);
  // A process that was already running has had all its own mappings listed.
  if (Fork.Tid == Fork.Pid && Fork.Pid != Fork.ParentPid && !Fork.Synthesized) {
    AddressSpaces::State Inherited = Processes[Fork.ParentPid].latest();
    Processes[Fork.Pid].set(Time, Inherited);
  }
}

NamedTask History::Tasks::threadAt(int32_t Pid, int32_t Tid, uint64_t Time,
                                   TimeRange &Valid) {
  if (auto Known = ByTid.find(Tid); Known != ByTid.end())
    if (const NamedTask Task = Known->second.at(Time, Valid); Task.Own)
      return Task;
  const ThreadId Unknown = unannounced(Pid, Tid);
  return {Unknown, Unknown};
}

int32_t History::Tasks::processOf(ThreadId Task) {
  std::scoped_lock Guard(Lock);
  return Threads[Task].Pid;
}

Table<Thread> History::Tasks::finish() {
  // A later name has a higher id.
  for (size_t Row = Threads.size(); Row-- > 0;) {
    ThreadId Renamed = Lineages[Row].Renamed;
    Threads[Row].LastComm =
        Renamed ? Threads[Renamed].LastComm : Threads[Row].Comm;
    if (Renamed)
      Threads[Row].ExitedAt = Threads[Renamed].ExitedAt;
  }
  for (size_t Row = 0; Row < Threads.size(); ++Row) {
    Thread &Task = Threads[Row];
    ThreadId Leader =
        Task.Pid == Task.Tid ? ThreadId(Row) : Lineages[Row].Leader;
    if (auto Named = ByTid.find(Task.Pid); !Leader && Named != ByTid.end())
      Leader = Named->second.latest().Own;
    Task.ProcessComm =
        Leader ? Threads[Leader].LastComm : ":" + std::to_string(Task.Pid);
  }
  return std::move(Threads);
}

History::History(const Recording &Input, const SearchOptions &Search,
                 bool ByTask)
    : ByTask(ByTask), Objects(Input, Search),
      Timelines(std::make_unique<Tasks>()) {}

History::~History() = default;

bool History::dependsOn(RecordType Type) {
  switch (Type) {
  case RecordType::Mmap:
  case RecordType::Mmap2:
  case RecordType::Comm:
  case RecordType::Fork:
  case RecordType::Exit:
  case RecordType::Namespaces:
  case RecordType::Ksymbol:
  case RecordType::Cgroup:
  case RecordType::BuildId:
    return true;
  default:
    return false;
  }
}

void History::mapKernel(const Mapping &Added, uint64_t Time) {
  // perf writes one. Each more lays all the overlays again.
  constexpr unsigned MostKernelMappings = 8;
  AddressSpaces::State Space;
  if (Added.Object == ObjectRegistry::Kernel &&
      ++KernelMappings <= MostKernelMappings) {
    Space = Spaces.map({}, Added);
    for (const Mapping &Overlay : KernelOverlays)
      Space = Spaces.map(Space, Overlay);
  } else {
    KernelOverlays.push_back(Added);
    Space = Spaces.map(Timelines->Kernel.latest(), Added);
  }
  Timelines->Kernel.set(Time, Space);
}

void History::mapUser(const MmapRecord &Map, uint64_t Time) {
  const std::optional<Mapping> Added = Objects.userMapping(Map, Time);
  if (!Added)
    return;
  auto &Process = Timelines->Processes[Map.Pid];
  const std::optional<Mapping> Moved =
      findMovedCode(Map, *Added, Spaces, Process.recent(), Objects);
  const AddressSpaces::State Space = Spaces.map(Process.latest(), *Added);
  Process.set(Time, Moved ? Spaces.map(Space, *Moved) : Space);
}

void History::apply(const MmapRecord &Map, CpuMode Mode, uint64_t Time) {
  if (Mode == CpuMode::Kernel) {
    if (std::optional<Mapping> Added = Objects.kernelMapping(Map))
      mapKernel(Objects[Added->Object].Kind == ObjectKind::KernelModule
                    ? endAtNextKernelCode(*Added, Spaces,
                                          Timelines->Kernel.latest(), Objects)
                    : *Added,
                Time);
  } else if (Mode != CpuMode::GuestKernel && Mode != CpuMode::GuestUser) {
    mapUser(Map, Time);
  }
}

void History::apply(const KsymbolRecord &Symbol, uint64_t Time) {
  Mapping Added{Symbol.Start, Symbol.Start + Symbol.Size - 1, 0,
                ObjectRegistry::Unknown};
  if (Symbol.Size == 0 || Added.Last < Added.First)
    return;
  if (Symbol.Name.starts_with("bpf_trampoline") ||
      Symbol.Name.starts_with("bpf_dispatcher"))
    Added =
        endAtNextKernelCode(Added, Spaces, Timelines->Kernel.latest(), Objects);
  if (!Symbol.Removed)
    Added.Object = Objects.kernelSymbol(Symbol);
  mapKernel(Added, Time);
}

bool History::apply(const Record &From, uint64_t Time) {
  auto Use = [](const auto &Parsed, auto Action) {
    if (Parsed)
      Action(*Parsed);
    return Parsed.has_value();
  };
  switch (From.Type) {
  case RecordType::Mmap:
  case RecordType::Mmap2:
    return Use(MmapRecord::parse(From), [&](const MmapRecord &Map) {
      apply(Map, CpuMode(From.cpuMode()), Time);
    });
  case RecordType::Comm:
    return Use(CommRecord::parse(From), [&](const CommRecord &Comm) {
      Timelines->apply(Comm, Time);
      if (Comm.IsExec)
        Objects.noteExec(Comm.Pid);
    });
  case RecordType::Fork:
    return Use(ForkRecord::parse(From), [&](const ForkRecord &Fork) {
      Timelines->apply(Fork, Time);
      if (Fork.Pid != Fork.ParentPid && !Fork.Synthesized)
        Objects.noteFork(Fork.Pid, Fork.ParentPid);
    });
  case RecordType::Exit:
    // The thread stays, since its last samples come after this.
    return Use(ForkRecord::parse(From), [&](const ForkRecord &Exit) {
      Timelines->noteExit(Exit, Time);
      if (Exit.Pid == Exit.Tid)
        Objects.noteExit(Exit.Pid);
    });
  case RecordType::Namespaces:
    return Use(NamespacesRecord::parse(From), [&](const NamespacesRecord &Of) {
      if (Of.HasOwnPids)
        Objects.notePidNamespace(Of.Pid);
    });
  case RecordType::Ksymbol:
    return Use(KsymbolRecord::parse(From),
               [&](const KsymbolRecord &Symbol) { apply(Symbol, Time); });
  case RecordType::Cgroup:
    return Use(CgroupRecord::parse(From), [&](const CgroupRecord &Cgroup) {
      Timelines->Cgroups[Cgroup.Id] =
          Timelines->Strings.add(std::string(Cgroup.Path));
    });
  case RecordType::BuildId:
    return Use(BuildIdRecord::parse(From), [&](const BuildIdRecord &Entry) {
      if (!Entry.Id.empty())
        Objects.addFileId(
            {Entry.CpuMode, std::string(Entry.Path), BuildId(Entry.Id)});
    });
  default:
    return true;
  }
}

Moment History::at(int32_t Pid, int32_t Tid, uint64_t Time) {
  Moment Now;
  const NamedTask Task = Timelines->threadAt(Pid, Tid, Time, Now.Valid);
  Now.Thread = ByTask ? Task.Own : Task.Namesake;
  Now.Kernel = Timelines->Kernel.at(Time, Now.Valid);
  // A thread that is exiting can lose its pid before its tid.
  auto Process = Timelines->Processes.find(
      Pid == -1 ? Timelines->processOf(Task.Own) : Pid);
  if (Process != Timelines->Processes.end())
    Now.User = Process->second.at(Time, Now.Valid);
  return Now;
}

StringId History::cgroup(uint64_t Id) const {
  auto Known = Timelines->Cgroups.find(Id);
  return Known == Timelines->Cgroups.end() ? StringId() : Known->second;
}

void History::moveInto(Profile &Into) && {
  Into.Threads = Timelines->finish();
  Into.Strings = std::move(Timelines->Strings);
  Into.Objects = std::move(Objects).finish();
}

} // namespace llperf
