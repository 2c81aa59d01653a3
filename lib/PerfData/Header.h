#pragma once

#include "PerfData/Attribute.h"
#include "PerfData/Records.h"
#include "PerfData/TracingData.h"
#include "Support/BuildId.h"

#include <algorithm>
#include <map>

namespace llperf {

/// What a recording says before its samples: from a file's attribute and
/// feature tables, or from the records that open a pipe.
struct Header {
  struct Group {
    std::string Name;
    uint32_t Leader = 0, Size = 0;
  };
  struct FileId {
    uint8_t CpuMode = 0;
    std::string Path;
    BuildId Id;
  };

  ByteOrder Order;
  std::vector<Attribute> Events;
  std::vector<Group> Groups;
  std::vector<FileId> FileIds;
  TracingData Tracing;
  std::string Arch, KernelRelease;
  uint64_t FirstSampleTime = 0, LastSampleTime = 0;
  /// With `perf record -k`: one moment, in nanoseconds since 1970 and on the
  /// recording's clock.
  uint64_t ReferenceDate = 0, ReferenceTime = 0;
  /// How many branches the hardware keeps, or zero if not recorded.
  uint32_t BranchStackDepth = 0;
  /// The copy of kallsyms that `perf record --kcore` made, if it did.
  std::string KallsymsPath;
  bool IsDirectory = false, IsFromPerfStat = false;
  /// Labels and values, for people.
  std::vector<std::pair<std::string, std::string>> Description;

  /// Call it once Events is whole, and before anything else is added.
  void indexEvents();
  /// An index into Events.
  std::optional<uint32_t> eventWithId(uint64_t Id) const {
    auto Found = std::lower_bound(EventsById.begin(), EventsById.end(),
                                  std::pair(Id, uint32_t(0)));
    if (Found == EventsById.end() || Found->first != Id)
      return std::nullopt;
    return Found->second;
  }

  static bool usesFeature(uint64_t Number);
  /// Both return false if the data is damaged. Others' types are ignored.
  bool addFeature(uint64_t Number, Bytes Data);
  bool addPipeRecord(const Record &From);
  /// Old recordings name tracepoints in entries of this kind.
  void addEventType(ByteCursor Entry);
  /// Call it last. It names the events that have no name, and settles what
  /// their attributes alone do not say of their samples.
  void complete();

private:
  void addBuildIds(ByteCursor &Fields);
  void addEventNames(ByteCursor &Fields);

  /// Sorted.
  std::vector<std::pair<uint64_t, uint32_t>> EventsById;
  /// From addEventType, by Attribute::Config.
  std::map<uint64_t, std::string> TracepointNames;
};

} // namespace llperf
