// A finished comparison, ready for any renderer.
#pragma once

#include "Diff/Matching.h"
#include "Diff/Statistics.h"

namespace llperf {

struct DiffSettings : TestSettings {
  /// Whether shares are of what the filters keep, not of all samples.
  bool Relative = false;
  /// Whether a row that is slower only because cost moved passes the gate.
  bool IgnoresMoves = false;
};

struct ComparedSide {
  std::vector<std::string> Paths;
  /// Where the sides are parts of one recording, and costs are per second.
  std::optional<Intervals> Times;
  /// Those that the filters keep, in all its runs.
  uint64_t Samples = 0;
};

struct ComparedRow {
  /// One for each key, not yet escaped.
  std::vector<std::string> Cells;
  Estimate Result;
  /// If it changed only because cost moved: within which file or object.
  std::string MovedIn;
};

struct Comparison {
  DiffSettings Settings;
  std::string Event;
  /// Whether its periods are nanoseconds.
  bool IsTime = false;
  bool HasWaits = false;
  std::vector<KeyPtr> Keys;
  bool Children = false;
  ComparedSide Baseline, Candidate;
  std::map<std::string, std::string> Renamed;

  Estimate Total;
  /// Slower, then faster, then the same; each by the size of the difference.
  std::vector<ComparedRow> Rows;
  size_t UntestedRows = 0;
  unsigned RunsForLargestRow = 0;

  /// With one run a side, nothing shows how much runs vary.
  bool coversOnlySampling() const {
    return Baseline.Paths.size() == 1 && Candidate.Paths.size() == 1;
  }
  size_t count(Verdict Outcome) const;
  /// Those of them in which cost only moved.
  size_t countMoved(Verdict Outcome) const;
};

Comparison compare(const RunSet &Runs, const Matching &Matched,
                   const DiffSettings &Settings, Workers Threads);

} // namespace llperf
