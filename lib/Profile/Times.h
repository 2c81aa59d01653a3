// The ways to name a part of a recording's time. A recording's own clock mostly
// counts from the machine's boot, so views count from the recording's start.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace llperf {

/// On the recording's clock, in nanoseconds. Both ends are part of it.
struct TimeRange {
  uint64_t First = 0, Last = UINT64_MAX;
};

/// Part of the time between a recording's first and last samples, from 0 to 1.
struct TimeShare {
  double From = 0, To = 1;
};

/// In nanoseconds from the recording's start. End is not part of it.
struct Interval {
  uint64_t Start = 0, End = UINT64_MAX;

  uint64_t length() const { return End - Start; }
  bool operator==(const Interval &) const = default;
};
/// In order, apart, and none of them empty.
using Intervals = std::vector<Interval>;

/// From intervals that may overlap.
Intervals unite(std::vector<Interval> Parts);
Intervals intersect(const Intervals &A, const Intervals &B);
Intervals complement(const Intervals &Parts);
uint64_t lengthOf(const Intervals &Parts);

/// Seconds with no needless digits, such as `2` or `3.25`.
std::string exactSeconds(uint64_t Nanoseconds);
/// In whole milliseconds, where that leaves any.
Interval roundedInwards(Interval Times);
Intervals roundedInwards(Intervals Times);
/// As --time takes it, such as `+2,+3.5`.
std::string rangeText(Interval Part);
std::string rangesText(const std::vector<Interval> &Parts);

/// A value of --time. At most one of the lists has entries.
struct TimeSelection {
  std::vector<TimeRange> Ranges;
  std::vector<TimeShare> Shares;
  std::vector<Interval> Offsets;

  bool empty() const {
    return Ranges.empty() && Shares.empty() && Offsets.empty();
  }
};

/// When a recording ran.
struct RecordedTime {
  /// On its clock: its first program's start, or else its first sample, switch,
  /// fork or exit.
  uint64_t Start = 0;
  /// From there to the last of those. Zero if it has no times.
  uint64_t Duration = 0;
  /// What shares are of.
  TimeRange Sampled;
  /// The date of Start, in microseconds since 1970. Zero if that is unknown.
  uint64_t Date = 0;
  /// What was counted: the whole duration, or what --time leaves of it.
  Intervals Selected;

  /// An interval for each of its entries, which may be empty or end too late.
  std::vector<Interval> locate(const TimeSelection &When) const;
  /// The time that shares of the samples stand for, on the recording's clock.
  uint64_t timeAt(double Share) const;
  /// A clause that gives its range, in both forms that --time takes.
  std::string describe() const;
  /// What to say of a --time that missed the recording, or that had no samples.
  /// Empty if neither is so.
  std::string describeMiss(const TimeSelection &When, bool HasSamples) const;
};

} // namespace llperf
