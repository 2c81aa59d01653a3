// Which of a recording's events tell of waits, and which measures they allow.
#pragma once

#include "PerfData/Recording.h"
#include "Support/Error.h"
#include "Tracepoints/Formats.h"
#include "Waits/Replay.h"

namespace llperf {

struct WaitSources {
  enum class Role : uint8_t {
    None,
    /// Samples running threads by time or by cycles.
    Sampler,
    /// `context-switches`
    Switch,
    /// `sched:sched_switch`
    SchedulerSwitch,
    /// `sched:sched_waking`, or else `sched:sched_wakeup`
    Wake,
    /// `perf record --off-cpu`
    OffCpuSums,
  };

  /// By event.
  std::vector<Role> Roles;
  ReplaySettings Settings;
  /// Whether the waits are perf's sums, so that nothing is replayed.
  bool FromSums = false;
  /// Each to follow "NAME: ".
  std::vector<std::string> Warnings;

  /// Fails, with the command that would record it, if something is missing.
  static llvm::Expected<WaitSources> find(const Recording &Input,
                                          std::span<const TraceFormat> Formats,
                                          TimeMeasure Measure);

  /// The one event that stands for all of Recorded.
  Event describe(const Table<Event> &Recorded, TimeMeasure Measure) const;
};

/// Null if it has none of that name that is a number.
const FieldLayout *numberField(const TraceFormat &Format,
                               std::string_view Name);

} // namespace llperf
