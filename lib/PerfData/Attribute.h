#pragma once

#include "PerfData/Format.h"
#include "Support/ByteCursor.h"

#include <string>
#include <vector>

namespace llperf {

/// How one event was recorded: its perf_event_attr, and what the header adds.
struct Attribute {
  static constexpr uint32_t OldestSize = 64;

  uint32_t Type = 0;
  uint64_t Config = 0;
  uint64_t PeriodOrFrequency = 0;
  uint64_t SampleType = 0, ReadFormat = 0, BranchSampleType = 0;
  uint64_t UserRegisters = 0, InterruptRegisters = 0;
  uint32_t StackCopySize = 0;
  /// The most addresses in a call chain. Zero leaves that to the kernel's
  /// setting, which is not recorded.
  uint16_t MaxStack = 0;
  uint8_t Precision = 0;
  bool Inherit = false, ByFrequency = false, HasTrailer = false;
  bool ExcludeUser = false, ExcludeKernel = false, ExcludeHypervisor = false;
  bool MonotonicClock = false, HasSwitchRecords = false;
  /// Of `perf record --off-cpu` from 6.16: the payload holds the sample's true
  /// thread, period, call chain and cgroup.
  bool IsWrappedOffCpu = false;

  std::string Name;
  /// One for each CPU or thread that it was opened on.
  std::vector<uint64_t> Ids;

  /// Fields beyond Data, which is any size, are zero.
  static Attribute parse(Bytes Data, ByteOrder Order);

  bool has(uint64_t SampleBits) const {
    return (SampleType & SampleBits) == SampleBits;
  }
  bool hasBranchCallStack() const {
    return has(sample_bit::BranchStack) &&
           (BranchSampleType & branch_bit::CallStack);
  }
  bool hasStackCopy() const {
    return has(sample_bit::RegsUser | sample_bit::StackUser);
  }
  bool isTracepoint() const;
  bool isDummy() const;
  bool isOffCpu() const;
  bool isClock() const;
  bool isCycles() const;
  bool isContextSwitches() const;
  /// The nanoseconds of running between two samples. Zero if that is unknown.
  uint64_t sampleInterval() const;
  /// Only hardware says where data came from, whatever was asked for.
  bool hasDataSource() const;
  bool hasLatency() const {
    return (SampleType & (sample_bit::Weight | sample_bit::WeightStruct)) != 0;
  }

  /// For recordings that name no events.
  std::string genericName() const;
};

} // namespace llperf
