// perf-hist --summary: one screen on a whole profile.
#pragma once

#include "Report/TextReport.h"
#include "View/Timeline.h"

namespace llperf {

struct Summary {
  EventId Event;
  Weight Kept;
  /// The nanoseconds in which threads ran and waited, if those are known, and
  /// the period that was spent in the kernel.
  std::optional<uint64_t> Ran, Waited;
  uint64_t InKernel = 0;

  struct Entry {
    /// Terminal-safe. Detail is where it is, if that says more.
    std::string Name, Detail;
    double Share = 0;
  };
  /// All of them, heaviest first.
  std::vector<Entry> Threads, Functions, OwnLines;
  std::optional<Timeline> Times;
};

/// Adds what a summary needs to Wanted.
void askForSummary(const FilterSettings &Filters, const Profile &Headers,
                   std::span<const EventId> Events, Query &Wanted);
/// Samples must have been made with Filters.
Summary summarize(const View &Samples, EventId Event,
                  const FilterSettings &Filters, Timings &Timers);

struct Suggestion {
  std::string Command, Purpose;
};

/// Fits 80 columns and 23 lines.
void writeSummary(llvm::raw_ostream &Out, const Summary &Found,
                  const Profile &Data, std::span<const Diagnostic> Problems,
                  std::span<const Suggestion> Next, bool InColor);

} // namespace llperf
