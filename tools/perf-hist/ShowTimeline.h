#pragma once

#include "Common/HistOptions.h"
#include "Common/ProfileOptions.h"

namespace llperf {

/// Ends the process if other options contradict --timeline.
void checkTimelineOptions(const HistOptions &Options, Tool &Self);

[[noreturn]] void showTimeline(const HistOptions &Options, Session &Opened,
                               ProfileOptions &Input, Tool &Self);

} // namespace llperf
