#pragma once

#include "PerfData/SampleDecoder.h"
#include "Profile/RecordingInfo.h"

#include <deque>
#include <map>

namespace llperf {

/// Follows every thread, sampled or not, for --tasks, --mmaps and --threads.
class TaskList {
public:
  TaskList(const Header &Head, const SampleDecoder &Decoder)
      : Head(Head), Decoder(Decoder) {}

  /// Records come in time order.
  void apply(const Record &From);
  /// Each after its parent, and else in the order of their starts.
  std::vector<RecordedTask> take() &&;

private:
  /// By start.
  using AddressSpace = std::map<uint64_t, RecordedMapping>;
  struct Task : RecordedTask {
    /// Shared with the parent, until one of them maps something.
    std::shared_ptr<AddressSpace> Space = std::make_shared<AddressSpace>();
    std::vector<size_t> Children;
  };

  Task &latest(int32_t Pid, int32_t Tid);
  void fork(const ForkRecord &Fork);
  void map(const MmapRecord &Map);
  void addCounts(const Record &Read);

  const Header &Head;
  const SampleDecoder &Decoder;
  std::deque<Task> Tasks;
  std::map<int32_t, size_t> ByTid;
};

} // namespace llperf
