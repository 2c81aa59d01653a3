// The numbers of the perf.data format. They are spelled out here because the
// system's headers are older than the recordings that we read.
#pragma once

#include <cstdint>

namespace llperf {

// NOLINTNEXTLINE(performance-enum-size): as wide as the field in the file.
enum class RecordType : uint32_t {
  Mmap = 1,
  Lost = 2,
  Comm = 3,
  Exit = 4,
  Fork = 7,
  Read = 8,
  Sample = 9,
  Mmap2 = 10,
  LostSamples = 13,
  Switch = 14,
  SwitchCpuWide = 15,
  Namespaces = 16,
  Ksymbol = 17,
  Cgroup = 19,
  CallchainDeferred = 22,
  // From here on perf writes them, not the kernel, and they have no trailer.
  Attribute = 64,
  EventType = 65,
  TracingData = 66,
  BuildId = 67,
  FinishedRound = 68,
  AuxTrace = 71,
  ThreadMap = 73,
  EventUpdate = 78,
  Feature = 80,
  Compressed = 81,
  Compressed2 = 83,
};

/// A type below this that we do not know is skipped; any other is damage.
constexpr uint32_t RecordTypeLimit = 128;
constexpr uint32_t RecordHeaderSize = 8;
/// Of each part of a header. What lies past it counts as damage.
constexpr uint64_t LargestHeaderSection = 256 << 20;

/// Bits of a record header's `misc`. The high ones depend on the type.
namespace misc_bit {
constexpr uint16_t CpuModeMask = 7;
constexpr uint16_t MmapData = 1 << 13, CommExec = 1 << 13;
constexpr uint16_t ForkSynthesized = 1 << 13;
constexpr uint16_t SwitchOut = 1 << 13, SwitchPreempted = 1 << 14;
constexpr uint16_t MmapBuildId = 1 << 14;
constexpr uint16_t BuildIdSize = 1 << 15, DroppedByFilter = 1 << 15;
} // namespace misc_bit

namespace sample_bit {
constexpr uint64_t Ip = 1 << 0, Tid = 1 << 1, Time = 1 << 2, Addr = 1 << 3;
constexpr uint64_t Read = 1 << 4, Callchain = 1 << 5, Id = 1 << 6;
constexpr uint64_t Cpu = 1 << 7, Period = 1 << 8, StreamId = 1 << 9;
constexpr uint64_t Raw = 1 << 10, BranchStack = 1 << 11, RegsUser = 1 << 12;
constexpr uint64_t StackUser = 1 << 13, Weight = 1 << 14, DataSource = 1 << 15;
constexpr uint64_t Identifier = 1 << 16, Transaction = 1 << 17;
constexpr uint64_t RegsInterrupt = 1 << 18, PhysicalAddr = 1 << 19;
constexpr uint64_t Aux = 1 << 20, Cgroup = 1 << 21, DataPageSize = 1 << 22;
constexpr uint64_t CodePageSize = 1 << 23, WeightStruct = 1 << 24;
constexpr uint64_t AllKnown = (1 << 25) - 1;
} // namespace sample_bit

namespace read_bit {
constexpr uint64_t TimeEnabled = 1, TimeRunning = 2, Id = 4, Group = 8;
constexpr uint64_t Lost = 16;
constexpr uint64_t AllKnown = 31;
} // namespace read_bit

namespace branch_bit {
constexpr uint64_t CallStack = 1 << 11, HardwareIndex = 1 << 17;
constexpr uint64_t Counters = 1 << 19;
} // namespace branch_bit

/// Bits of the word before a sample's registers.
namespace abi_bit {
constexpr uint64_t Is32Bit = 1, Vectors = 4;
} // namespace abi_bit

/// Entries of a call chain that say whose addresses follow.
namespace chain_marker {
constexpr uint64_t Hypervisor = -32ULL, Kernel = -128ULL, User = -512ULL;
constexpr uint64_t UserDeferred = -640ULL;
constexpr uint64_t GuestKernel = -2176ULL, GuestUser = -2560ULL;
constexpr uint64_t Lowest = -4095ULL;
} // namespace chain_marker

enum class Feature : uint8_t {
  TracingData = 1,
  BuildIds = 2,
  Hostname = 3,
  OsRelease = 4,
  PerfVersion = 5,
  Arch = 6,
  CpuCounts = 7,
  CpuDescription = 8,
  CpuId = 9,
  TotalMemory = 10,
  CommandLine = 11,
  EventDescriptions = 12,
  Groups = 17,
  Stat = 19,
  SampleTimes = 21,
  Directory = 24,
  PmuCapabilities = 28,
  ClockData = 29,
};

} // namespace llperf
