// perf-hist --timeline, as text, JSON and CSV.
#pragma once

#include "Report/TextReport.h"
#include "View/Timeline.h"

namespace llperf {

/// Command is how perf-diff would read the same inputs, or empty if it cannot.
void writeTimelineText(llvm::raw_ostream &Out, const Timeline &Line,
                       const Profile &Data, const TextStyle &Style,
                       const std::string &Command);

/// Such as `burst at +1.2,+1.6: more in rebuild`. It is terminal-safe.
std::string describeEpisode(const Timeline &Line, const Episode &Odd);

void writeTimelineJson(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                       const Profile &Data);
void writeTimelineCsv(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                      const Profile &Data);

} // namespace llperf
