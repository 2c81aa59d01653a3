// Every record but SAMPLE. Parsed ones point into the record's bytes.
#pragma once

#include "PerfData/Format.h"
#include "Support/Address.h"
#include "Support/ByteCursor.h"

#include <optional>
#include <string>
#include <vector>

namespace llperf {

struct Record {
  RecordType Type;
  uint16_t Misc;
  /// All that follows the header.
  Bytes Body;
  ByteOrder Order;

  /// The whole record must lie at Start.
  static Record at(const uint8_t *Start, ByteOrder Order) {
    return {RecordType(Order.load<uint32_t>(Start)),
            Order.load<uint16_t>(Start + 4),
            {Start + RecordHeaderSize,
             Order.load<uint16_t>(Start + 6) - size_t(RecordHeaderSize)},
            Order};
  }
  ByteCursor fields() const { return {Body, Order}; }
  uint8_t cpuMode() const { return Misc & misc_bit::CpuModeMask; }
};

/// As perf's statistics name it, such as `MMAP2`.
std::string recordTypeName(uint32_t Type);

/// MMAP or MMAP2.
struct MmapRecord {
  int32_t Pid = -1, Tid = -1;
  RuntimeAddress Start;
  uint64_t Size = 0;
  FileOffset Offset;
  uint32_t DeviceMajor = 0, DeviceMinor = 0;
  uint64_t Inode = 0, InodeGeneration = 0;
  std::string_view Id;
  bool Executable = true, IsShared = false;
  bool Readable = true, Writable = false;
  std::string_view Path;

  static std::optional<MmapRecord> parse(const Record &From);
};

struct CommRecord {
  int32_t Pid = -1, Tid = -1;
  std::string_view Name;
  bool IsExec = false;

  static std::optional<CommRecord> parse(const Record &From);
};

/// FORK or EXIT.
struct ForkRecord {
  int32_t Pid = -1, ParentPid = -1, Tid = -1, ParentTid = -1;
  /// Made up by perf for a task that was already running.
  bool Synthesized = false;

  static std::optional<ForkRecord> parse(const Record &From);
};

/// Of a THREAD_MAP: the threads that perf was attached to, or -1 for all.
std::vector<int32_t> threadsInMap(const Record &From);

/// Kernel code made at run time, such as a BPF program.
struct KsymbolRecord {
  RuntimeAddress Start;
  uint32_t Size = 0;
  bool Removed = false;
  std::string_view Name;

  static std::optional<KsymbolRecord> parse(const Record &From);
};

struct NamespacesRecord {
  int32_t Pid = -1;
  /// Whether it has other numbers for processes than the machine has.
  bool HasOwnPids = false;

  static std::optional<NamespacesRecord> parse(const Record &From);
};

struct CgroupRecord {
  uint64_t Id = 0;
  std::string_view Path;

  static std::optional<CgroupRecord> parse(const Record &From);
};

/// The user half of the call chains of samples that hold this cookie.
struct DeferredChainRecord {
  uint64_t Cookie = 0;
  Words Chain;

  static std::optional<DeferredChainRecord> parse(const Record &From);
};

/// A record of its own in a pipe, and an entry of a file's table.
struct BuildIdRecord {
  uint8_t CpuMode = 0;
  std::string_view Id, Path;

  static std::optional<BuildIdRecord> parse(const Record &From);
};

} // namespace llperf
