#include "Ingest/TaskList.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

TaskList::Task &TaskList::latest(int32_t Pid, int32_t Tid) {
  const auto [Entry, IsNew] = ByTid.try_emplace(Tid, Tasks.size());
  if (IsNew)
    Tasks.push_back({{Pid, Tid, -1, ":" + std::to_string(Tid)}});
  return Tasks[Entry->second];
}

void TaskList::fork(const ForkRecord &Fork) {
  if (Fork.Tid == Fork.ParentTid ||
      (Fork.Synthesized && ByTid.contains(Fork.Tid)))
    return;
  Task &Parent = latest(Fork.ParentPid, Fork.ParentTid);
  const std::shared_ptr<AddressSpace> Space =
      latest(Fork.ParentPid, Fork.ParentPid).Space;
  // A number can be used again.
  ByTid.erase(Fork.Tid);
  Parent.Children.push_back(Tasks.size());
  Task &Child = latest(Fork.Pid, Fork.Tid);
  Child.ParentTid = Parent.Tid;
  Child.Comm = Parent.Comm;
  Child.Depth = Parent.Depth + 1;
  if (Fork.Pid == Fork.Tid && !Fork.Synthesized)
    Child.Space = Space;
}

void TaskList::map(const MmapRecord &Map) {
  const uint64_t Start = Map.Start.Value, End = Start + Map.Size;
  if (End <= Start)
    return;
  std::shared_ptr<AddressSpace> &Shared = latest(Map.Pid, Map.Pid).Space;
  if (Shared.use_count() > 1)
    Shared = std::make_shared<AddressSpace>(*Shared);
  AddressSpace &Space = *Shared;
  // What the new one covers in part is cut in two first.
  for (const uint64_t Cut : {Start, End}) {
    const auto Above = Space.lower_bound(Cut);
    if (Above == Space.begin())
      continue;
    if (RecordedMapping &Old = std::prev(Above)->second; Old.End > Cut) {
      RecordedMapping &Rest = Space[Cut] = Old;
      Rest.Offset += Cut - std::exchange(Rest.Start, Cut);
      Old.End = Cut;
    }
  }
  Space.erase(Space.lower_bound(Start), Space.lower_bound(End));
  Space[Start] = {Start,
                  End,
                  Map.Offset.Value,
                  Map.Inode,
                  {Map.Readable ? 'r' : '-', Map.Writable ? 'w' : '-',
                   Map.Executable ? 'x' : '-', Map.IsShared ? 's' : 'p'},
                  std::string(Map.Path)};
}

/// An exiting thread reports each of its counters, of which there is one for
/// each event and CPU. The layout is `struct read_format` in
/// linux/perf_event.h.
void TaskList::addCounts(const Record &Read) {
  ByteCursor Fields = Read.fields();
  const int32_t Pid = Fields.i32(), Tid = Fields.i32();
  const uint32_t Reporter = Decoder.trailer(Read).Event;
  const uint64_t Format = Head.Events[Reporter].ReadFormat;
  const auto Word = [&](uint64_t Bit) {
    return Format & Bit ? Fields.u64() : 0;
  };
  const uint64_t First = Fields.u64();
  Word(read_bit::TimeEnabled);
  Word(read_bit::TimeRunning);
  const bool IsGroup = Format & read_bit::Group;
  for (uint64_t Left = IsGroup ? First : 1; Left != 0 && Fields.ok(); --Left) {
    const uint64_t Value = IsGroup ? Fields.u64() : First;
    const uint32_t Event =
        Head.eventWithId(Word(read_bit::Id)).value_or(Reporter);
    Word(read_bit::Lost);
    std::vector<uint64_t> &Counts = latest(Pid, Tid).Counts;
    Counts.resize(Head.Events.size());
    // Each member of a group reports the whole group.
    if (Fields.ok() && (!IsGroup || Event == Reporter))
      Counts[Event] += Value;
  }
}

void TaskList::apply(const Record &From) {
  if (From.Type == RecordType::Read) {
    addCounts(From);
  } else if (From.Type == RecordType::Fork) {
    if (const auto Fork = ForkRecord::parse(From))
      fork(*Fork);
  } else if (From.Type == RecordType::Comm) {
    if (const auto Comm = CommRecord::parse(From)) {
      Task &Named = latest(Comm->Pid, Comm->Tid);
      Named.Comm = Comm->Name;
      if (Comm->IsExec)
        Named.Space = std::make_shared<AddressSpace>();
    }
  } else if (From.Type == RecordType::Mmap || From.Type == RecordType::Mmap2) {
    if (const auto Map = MmapRecord::parse(From); Map && Map->Pid != -1)
      map(*Map);
  }
}

std::vector<RecordedTask> TaskList::take() && {
  std::vector<size_t> Waiting;
  for (size_t Number = Tasks.size(); Number-- > 0;)
    if (Tasks[Number].Depth == 0)
      Waiting.push_back(Number);
  std::vector<RecordedTask> InOrder;
  while (!Waiting.empty()) {
    Task &Next = Tasks[Waiting.back()];
    Waiting.pop_back();
    llvm::append_range(Waiting, llvm::reverse(Next.Children));
    llvm::append_range(Next.Mappings, llvm::make_second_range(*Next.Space));
    InOrder.push_back(Next);
  }
  return InOrder;
}

} // namespace llperf
