// The measures of time that weights can stand for, in place of events' periods.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace llperf {

enum class TimeMeasure : uint8_t { None, Wall, OffCpu, Latency, CriticalPath };

constexpr std::array TimeMeasureNames = {"none", "wall", "off-cpu", "latency",
                                         "critical-path"};

constexpr const char *nameOf(TimeMeasure Measure) {
  return TimeMeasureNames[size_t(Measure)];
}

// For advice.
constexpr const char *RecordWaits =
    "`perf record -e cpu-clock -e context-switches/period=1/ --switch-events "
    "--call-graph dwarf`";
constexpr const char *RecordWakers =
    "`perf record -e cpu-clock -e sched:sched_switch -e sched:sched_waking "
    "--switch-events --call-graph dwarf`";

} // namespace llperf
