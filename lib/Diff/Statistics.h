// From the costs of rows in several runs to changes, intervals and verdicts.
// docs/perf-diff.md explains the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace llperf {

struct TestSettings {
  // All three in percent.
  double Confidence = 95, Threshold = 0, PercentLimit = 1;
  /// Whether to compare percentages of each run, not periods.
  bool Shares = false;
  /// Whether Threshold was given. Then only a slowdown beyond it is in
  /// question.
  bool HasThreshold = false;

  /// Without a threshold: the change, in percent, that runs must rule out
  /// before "same" means anything.
  static constexpr double UsualMargin = 10;
  double margin() const { return HasThreshold ? Threshold : UsualMargin; }
};

/// Some samples of one run.
struct RunWeight {
  uint64_t Samples = 0, Period = 0;
  /// The sum of the squares of their weights, or zero if those are much alike.
  /// Exact, so that the order of adding cannot change the last digits.
  __uint128_t Squares = 0;

  RunWeight &operator+=(const RunWeight &Other) {
    Samples += Other.Samples;
    Period += Other.Period;
    Squares += Other.Squares;
    return *this;
  }
};
/// One for each run: the baseline's first, then the candidate's.
using RunWeights = std::vector<RunWeight>;

struct CostMatrix {
  /// Each side has at least one run.
  size_t BaselineRuns = 0;
  /// Every run's own samples, which are never none.
  RunWeights Recorded;
  /// What shares are of.
  RunWeights Whole;
  /// What the filters keep.
  RunWeights Total;
  std::vector<RunWeights> Rows;
  /// If set, what to multiply each run's periods by, unless shares are
  /// compared.
  std::vector<double> Scales;
  /// Whether a sample counts for several rows, as with callees.
  bool RowsOverlap = false;
};

enum class Verdict : uint8_t { Slower, Faster, Same };

struct Estimate {
  /// Means over the runs of a side.
  double Baseline = 0, Candidate = 0;
  /// In percent of Baseline. Change and High may be infinite.
  double Change = 0, Low = 0, High = 0;
  Verdict Outcome = Verdict::Same;
  /// False for a "same" whose interval leaves more than the margin possible.
  bool IsConclusive = true;
  /// If so, about how many runs a side would settle it. Zero if not even
  /// MostRunsAdvised would.
  unsigned RunsNeeded = 0;

  static constexpr unsigned MostRunsAdvised = 200;
};

struct TestedRow {
  /// Into CostMatrix::Rows.
  size_t Index;
  Estimate Result;
};

struct TestResults {
  Estimate Total;
  /// Those that reach the percent limit on either side.
  std::vector<TestedRow> Rows;
  /// As Estimate::RunsNeeded, which rows lack, for the largest that is in
  /// doubt.
  unsigned RunsForLargestRow = 0;
};

/// All the intervals hold together with the confidence asked for.
TestResults testChanges(const CostMatrix &Costs, const TestSettings &Settings);

} // namespace llperf
