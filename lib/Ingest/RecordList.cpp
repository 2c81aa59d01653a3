#include "Ingest/RecordList.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cinttypes>

namespace llperf {

static void describeSwitch(const Record &From, llvm::raw_ostream &Out) {
  const bool IsOut = From.Misc & misc_bit::SwitchOut;
  Out << (!IsOut                                  ? " IN         "
          : From.Misc & misc_bit::SwitchPreempted ? " OUT preempt"
                                                  : " OUT        ");
  if (From.Type != RecordType::SwitchCpuWide)
    return;
  ByteCursor Fields = From.fields();
  const int32_t Pid = Fields.i32(), Tid = Fields.i32();
  Out << (IsOut ? "  next" : "  prev")
      << llvm::format(" pid/tid: %5d/%-5d", Pid, Tid);
}

static void describeMapping(const Record &From, const MmapRecord &Map,
                            llvm::raw_ostream &Out) {
  Out << llvm::format(" %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
                      Map.Pid, Map.Tid, Map.Start.Value, Map.Size,
                      Map.Offset.Value);
  if (From.Type == RecordType::Mmap) {
    Out << (Map.Executable ? "]: x " : "]: r ") << Map.Path;
    return;
  }
  if (From.Misc & misc_bit::MmapBuildId)
    Out << " <" << llvm::toHex(Map.Id, /*LowerCase=*/true) << ">";
  else
    Out << llvm::format(" %02x:%02x ", Map.DeviceMajor, Map.DeviceMinor)
        << Map.Inode << ' ' << Map.InodeGeneration;
  Out << "]: " << (Map.Readable ? 'r' : '-') << (Map.Writable ? 'w' : '-')
      << (Map.Executable ? 'x' : '-') << (Map.IsShared ? "s " : "p ")
      << Map.Path;
}

void RecordList::note(const Record &From, uint64_t Number) {
  using enum RecordType;
  const RecordKinds &Kinds = Wanted.Records;
  const RecordType Type = From.Type;
  if (!(Kinds.Switches && (Type == Switch || Type == SwitchCpuWide)) &&
      !(Kinds.Tasks && (Type == Comm || Type == Fork || Type == Exit)) &&
      !(Kinds.Mappings && (Type == Mmap || Type == Mmap2)) &&
      !(Kinds.Losses && Type == Lost))
    return;
  const Trailer End = Decoder.trailer(From);
  if (!Wanted.countsCpu(End.Cpu))
    return;
  std::string Text = "PERF_RECORD_" + recordTypeName(uint32_t(Type));
  llvm::raw_string_ostream Out(Text);
  int32_t Pid = End.Pid, Tid = End.Tid;
  if (Type == Lost) {
    ByteCursor Fields = From.fields();
    Fields.skip(8); // id
    Out << " lost " << Fields.u64();
  } else if (Type == Comm) {
    const auto Named = CommRecord::parse(From);
    if (!Named)
      return;
    std::tie(Pid, Tid) = std::tie(Named->Pid, Named->Tid);
    Out << (Named->IsExec ? " exec: " : ": ") << Named->Name << ':' << Pid
        << '/' << Tid;
  } else if (Type == Fork || Type == Exit) {
    const auto Task = ForkRecord::parse(From);
    if (!Task)
      return;
    std::tie(Pid, Tid) = std::tie(Task->Pid, Task->Tid);
    Out << '(' << Pid << ':' << Tid << "):(" << Task->ParentPid << ':'
        << Task->ParentTid << ')';
  } else if (Type == Mmap || Type == Mmap2) {
    const auto Map = MmapRecord::parse(From);
    if (!Map)
      return;
    std::tie(Pid, Tid) = std::tie(Map->Pid, Map->Tid);
    describeMapping(From, *Map, Out);
  } else {
    describeSwitch(From, Out);
  }
  Records.push_back({End.Time,
                     Looks({End.Pid, End.Tid, Pid, Tid, End.Cpu, Texts(Text)}),
                     uint32_t(Number)});
}

void RecordList::findThreads(History &Processes) {
  // The first records come before the recording's start is known.
  std::erase_if(Records, [&](const ListedRecord &Next) {
    return !Wanted.rangeAround(Next.Time);
  });
  for (ListedRecord &Next : Records) {
    const Look &Of = Looks[Next.Look];
    Next.Look = NamedLooks(
        {Next.Look,
         Processes.at(std::get<2>(Of), std::get<3>(Of), Next.Time).Thread});
  }
}

void RecordList::moveInto(Profile &Into) && {
  for (const auto &[Number, Task] : std::move(NamedLooks).take()) {
    const auto &[Pid, Tid, SubjectPid, SubjectTid, Cpu, Text] = Looks[Number];
    Into.RecordLooks.push_back(
        {{Pid, Tid, Into.Threads[Task].Comm}, Cpu, Texts[Text]});
  }
  std::ranges::stable_sort(Records, {}, &ListedRecord::Time);
  Into.Records = std::move(Records);
}

} // namespace llperf
