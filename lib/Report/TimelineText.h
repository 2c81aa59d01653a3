// perf-hist --timeline, as text, JSON and CSV.
#pragma once

#include "Report/TextReport.h"
#include "View/Timeline.h"

namespace llperf {

/// The command that compares an episode with the rest, or nothing.
using CommandFor = llvm::function_ref<std::string(const Episode &)>;

void writeTimelineText(llvm::raw_ostream &Out, const Timeline &Line,
                       const Profile &Data, const TextStyle &Style,
                       CommandFor Command);
/// Just its table: the headings, and then a line for each slot.
std::vector<std::string> timelineRows(const Timeline &Line,
                                      const TextStyle &Style);

/// Such as `burst at +1.2,+1.6, in rebuild`. It is terminal-safe.
std::string describeEpisode(const Timeline &Line, const Episode &Odd);

void writeTimelineJson(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                       const Profile &Data, const Diagnostics &Diags);
void writeTimelineCsv(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                      const Profile &Data);

} // namespace llperf
