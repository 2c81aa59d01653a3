// What a recording says about itself.
#pragma once

#include "Profile/TimeMeasure.h"
#include "Profile/Times.h"
#include "Support/Id.h"

#include <optional>
#include <string>

namespace llperf {

/// A field of a tracepoint.
struct EventField {
  std::string Name;
  bool IsNumber = false;
};

struct Event {
  std::string Name;
  /// Itself when it is in no group. Members follow their leader in the table.
  Id<Event> GroupLeader;
  /// Of a leader with members: the name recorded, usually `{anon_group}`.
  std::string GroupName;

  /// What its samples hold. Call chains may come from any recording mode.
  bool HasCallChains = false, HasBranches = false;
  bool HasCpu = false, HasTime = false, HasCgroup = false;
  bool HasDataAddress = false, HasDataSource = false, HasLatency = false;
  /// The limits that it was recorded with: the bytes of a copy of the stack,
  /// and the addresses in a chain. Zero for none, or the kernel's own.
  uint32_t StackCopySize = 0, ChainLimit = 0;
  /// Of a tracepoint whose format could be read.
  std::vector<EventField> Fields;
  /// Why a tracepoint has no fields, as a clause.
  std::string FormatProblem;
  /// The field, or LatencyName, that its samples' periods were replaced by.
  std::string WeighedBy;
  /// If set, it stands for all of a recording's events. Its samples are spans
  /// of time, and their periods are nanoseconds.
  TimeMeasure Measured = TimeMeasure::None;
  bool HasWakers = false, SkipsKernel = false;
  /// The nanoseconds of running between two samples. Zero if that is unknown.
  uint64_t SampleInterval = 0;
  /// An event such as `dummy`, there only to carry other records.
  bool IsTracking = false;

  /// SAMPLE records read, before any selection, and samples reported lost.
  uint64_t RecordedSamples = 0, LostSamples = 0;

  /// Null if it has none of that name.
  const EventField *field(std::string_view Wanted) const {
    for (const EventField &Field : Fields)
      if (Field.Name == Wanted)
        return &Field;
    return nullptr;
  }
  /// Whether its periods are nanoseconds.
  bool isClock() const {
    return WeighedBy.empty() &&
           (Measured != TimeMeasure::None || Name.starts_with("cpu-clock") ||
            Name.starts_with("task-clock") || isOffCpuSums());
  }
  bool hasWaits() const {
    return Measured != TimeMeasure::None && Measured != TimeMeasure::Latency;
  }
  bool isOffCpuSums() const { return Name.starts_with("offcpu-time"); }
  /// Whether its samples can be placed in time. perf makes up the times of its
  /// sums of waits.
  bool hasTimeline() const { return HasTime && !isOffCpuSums(); }
  /// The nanoseconds that such samples stand for, if they stand for time.
  std::optional<uint64_t> timeOf(uint64_t Samples, uint64_t Period) const {
    if (isClock())
      return Period;
    return SampleInterval != 0 && WeighedBy.empty()
               ? std::optional(Samples * SampleInterval)
               : std::nullopt;
  }
  /// Such as `bytes_req of kmem:kmalloc`.
  std::string measure() const {
    return WeighedBy.empty() ? Name : WeighedBy + " of " + Name;
  }
};

/// As perf calls a sample's latency. A field of that name comes first.
constexpr const char *LatencyName = "weight";

using EventId = Id<Event>;

struct RecordedMapping {
  uint64_t Start = 0, End = 0, Offset = 0, Inode = 0;
  /// As in /proc/PID/maps, such as `r-xp`.
  std::string Permissions;
  std::string Path;
};

/// A thread as it was last seen.
struct RecordedTask {
  int32_t Pid = -1, Tid = -1, ParentTid = -1;
  std::string Comm;
  /// How many of its ancestors are listed. It follows them.
  uint32_t Depth = 0;
  /// Of its process, by address. Empty unless it is the first thread.
  std::vector<RecordedMapping> Mappings;
  /// By event: what `perf record -s` counted. Empty if that is not known.
  std::vector<uint64_t> Counts;
};

struct RecordingInfo {
  std::string Path;
  /// The saved profile that it was read from, if it was. Messages name that.
  std::string SavedIn;
  /// Whether that profile holds other recordings too.
  bool SharesFile = false;
  /// Where several of those have one path: the profile that it came from.
  std::string MergedFrom;
  /// For --header: labels as perf has them, and values.
  std::vector<std::pair<std::string, std::string>> Header;
  /// For --stats: record types as perf names them (`MMAP2`), by type number.
  std::vector<std::pair<std::string, uint64_t>> RecordCounts;
  /// What else went wrong while it was read, each to follow "NAME: ".
  std::vector<std::string> Warnings;
  /// Once it has been counted.
  RecordedTime Time;
  /// If the query asked for them, with the events that their counts are of.
  std::vector<RecordedTask> Tasks;
  std::vector<std::string> EventNames;
  /// Of a recording: whether its wall time can be measured.
  bool HoldsWaits = false;

  /// Empty if the header has no such entry.
  std::string_view describe(std::string_view Label) const {
    for (const auto &[Known, Value] : Header)
      if (Known == Label)
        return Value;
    return {};
  }

  /// In Header, says why part of the input could not be read. There it is shown
  /// by --header, and stays with a saved profile.
  static constexpr const char *DamageLabel = "damage";
  void noteDamage(const std::string &Why) {
    Header.emplace_back(DamageLabel, Why);
  }
  bool isDamaged() const { return !describe(DamageLabel).empty(); }

  /// In Header of perf-query's result, how many profiles it added up.
  static constexpr const char *ProfilesLabel = "profiles";
  bool isFromStore() const { return !describe(ProfilesLabel).empty(); }
};
using InputId = Id<RecordingInfo>;

} // namespace llperf
