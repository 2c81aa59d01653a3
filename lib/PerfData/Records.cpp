#include "PerfData/Records.h"

#include "Support/BuildId.h"

#include <array>

namespace llperf {
namespace {

constexpr std::array KernelRecordNames = {"MMAP",
                                          "LOST",
                                          "COMM",
                                          "EXIT",
                                          "THROTTLE",
                                          "UNTHROTTLE",
                                          "FORK",
                                          "READ",
                                          "SAMPLE",
                                          "MMAP2",
                                          "AUX",
                                          "ITRACE_START",
                                          "LOST_SAMPLES",
                                          "SWITCH",
                                          "SWITCH_CPU_WIDE",
                                          "NAMESPACES",
                                          "KSYMBOL",
                                          "BPF_EVENT",
                                          "CGROUP",
                                          "TEXT_POKE",
                                          "AUX_OUTPUT_HW_ID",
                                          "CALLCHAIN_DEFERRED"};
constexpr std::array ToolRecordNames = {
    "ATTR",           "EVENT_TYPE", "TRACING_DATA",  "BUILD_ID",
    "FINISHED_ROUND", "ID_INDEX",   "AUXTRACE_INFO", "AUXTRACE",
    "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP",       "STAT_CONFIG",
    "STAT",           "STAT_ROUND", "EVENT_UPDATE",  "TIME_CONV",
    "FEATURE",        "COMPRESSED", "FINISHED_INIT", "COMPRESSED2"};

constexpr uint32_t ProtectionRead = 1, ProtectionWrite = 2,
                   ProtectionExecute = 4;
constexpr uint32_t MapShared = 1;
constexpr uint16_t KsymbolUnregister = 1;

template <typename T>
std::optional<T> ifWhole(const ByteCursor &Fields, const T &Parsed) {
  return Fields.ok() ? std::optional(Parsed) : std::nullopt;
}

/// perf writes zeros for a file whose id it could not read.
std::string_view unlessZero(std::string_view Id) {
  return Id.find_first_not_of('\0') == std::string_view::npos ? "" : Id;
}

} // namespace

std::string recordTypeName(uint32_t Type) {
  if (Type - 1 < KernelRecordNames.size())
    return KernelRecordNames[Type - 1];
  if (uint32_t Index = Type - uint32_t(RecordType::Attribute);
      Index < ToolRecordNames.size())
    return ToolRecordNames[Index];
  return "TYPE_" + std::to_string(Type);
}

std::optional<MmapRecord> MmapRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  MmapRecord Map;
  Map.Pid = Fields.i32();
  Map.Tid = Fields.i32();
  Map.Start = RuntimeAddress(Fields.u64());
  Map.Size = Fields.u64();
  Map.Offset = FileOffset(Fields.u64());
  Map.Executable = !(From.Misc & misc_bit::MmapData);
  if (From.Type == RecordType::Mmap2) {
    if (From.Misc & misc_bit::MmapBuildId) {
      uint8_t IdSize = Fields.u8();
      Fields.skip(3);
      Map.Id = unlessZero(Fields.take(BuildId::RecordedSize).substr(0, IdSize));
    } else {
      Map.DeviceMajor = Fields.u32();
      Map.DeviceMinor = Fields.u32();
      Map.Inode = Fields.u64();
      Map.InodeGeneration = Fields.u64();
    }
    // Early writers of MMAP2 left the protection zero.
    if (uint32_t Protection = Fields.u32()) {
      Map.Readable = Protection & ProtectionRead;
      Map.Writable = Protection & ProtectionWrite;
      Map.Executable = Protection & ProtectionExecute;
    }
    Map.IsShared = Fields.u32() & MapShared;
  }
  Map.Path = Fields.finalString();
  return ifWhole(Fields, Map);
}

std::optional<CommRecord> CommRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  CommRecord Comm{Fields.i32(), Fields.i32(), Fields.finalString(),
                  (From.Misc & misc_bit::CommExec) != 0};
  return ifWhole(Fields, Comm);
}

std::optional<ForkRecord> ForkRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  ForkRecord Fork{Fields.i32(), Fields.i32(), Fields.i32(), Fields.i32(),
                  (From.Misc & misc_bit::ForkSynthesized) != 0};
  return ifWhole(Fields, Fork);
}

std::vector<int32_t> threadsInMap(const Record &From) {
  ByteCursor Fields = From.fields();
  std::vector<int32_t> Tids;
  for (uint64_t Left = Fields.u64(); Left != 0; --Left) {
    const auto Tid = int32_t(Fields.u64());
    Fields.skip(16); // name
    if (!Fields.ok())
      break;
    Tids.push_back(Tid);
  }
  return Tids;
}

std::optional<KsymbolRecord> KsymbolRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  KsymbolRecord Symbol;
  Symbol.Start = RuntimeAddress(Fields.u64());
  Symbol.Size = Fields.u32();
  Fields.skip(2); // kind
  Symbol.Removed = Fields.u16() & KsymbolUnregister;
  Symbol.Name = Fields.finalString();
  return ifWhole(Fields, Symbol);
}

std::optional<NamespacesRecord> NamespacesRecord::parse(const Record &From) {
  // Each kind has a device and an inode. The machine's own have fixed inodes.
  constexpr uint64_t PidKind = 3, FirstPidNamespace = 0xeffffffc;
  ByteCursor Fields = From.fields();
  NamespacesRecord Own{Fields.i32()};
  Fields.skip(4); // tid
  const Words Kinds = Fields.words(Fields.u64(), 2);
  Own.HasOwnPids =
      Kinds.Count > 2 * PidKind && Kinds[2 * PidKind + 1] != FirstPidNamespace;
  return ifWhole(Fields, Own);
}

std::optional<CgroupRecord> CgroupRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  CgroupRecord Cgroup{Fields.u64(), Fields.finalString()};
  return ifWhole(Fields, Cgroup);
}

std::optional<DeferredChainRecord>
DeferredChainRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  DeferredChainRecord Deferred{Fields.u64(), Fields.words(Fields.u64())};
  return ifWhole(Fields, Deferred);
}

std::optional<BuildIdRecord> BuildIdRecord::parse(const Record &From) {
  ByteCursor Fields = From.fields();
  Fields.skip(4); // pid
  std::string_view Id = Fields.take(BuildId::RecordedSize);
  uint8_t IdSize = Fields.u8();
  Fields.skip(3);
  if (From.Misc & misc_bit::BuildIdSize)
    Id = Id.substr(0, IdSize);
  BuildIdRecord Entry{From.cpuMode(), unlessZero(Id), Fields.finalString()};
  return ifWhole(Fields, Entry);
}

} // namespace llperf
