// What a recording says about itself.
#ifndef LLPERF_PROFILE_RECORDINGINFO_H
#define LLPERF_PROFILE_RECORDINGINFO_H

#include "Support/Id.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace llperf {

struct Event {
  std::string Name;
  /// Itself when it is in no group. Members follow their leader in the table.
  Id<Event> GroupLeader;
  /// Of a leader with members: the name recorded, usually `{anon_group}`.
  std::string GroupName;

  /// What its samples hold. Call chains may come from any recording mode.
  bool HasCallChains = false, HasBranches = false;
  bool HasCpu = false, HasTime = false, HasCgroup = false;
  /// An event such as `dummy`, there only to carry other records.
  bool IsTracking = false;

  /// SAMPLE records read, before any selection, and samples reported lost.
  uint64_t RecordedSamples = 0, LostSamples = 0;
};

using EventId = Id<Event>;

struct RecordingInfo {
  std::string Path;
  /// For --header: labels as perf has them, and values.
  std::vector<std::pair<std::string, std::string>> Header;
  /// For --stats: record types as perf names them (`MMAP2`), by type number.
  std::vector<std::pair<std::string, uint64_t>> RecordCounts;
};

} // namespace llperf

#endif
