#include "Ingest/RecordingClock.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {

static bool hasSampleTimes(const Header &Head) {
  return Head.LastSampleTime != 0 &&
         Head.LastSampleTime >= Head.FirstSampleTime;
}

llvm::Expected<RecordingClock> RecordingClock::create(const Recording &Input,
                                                      const Query &Wanted) {
  if (!Wanted.When.Shares.empty() && !hasSampleTimes(Input.header()))
    return makeError(Input.name() +
                     ": it does not say when its first and last samples were "
                     "taken, so --time takes no percentages; give seconds, or "
                     "record to a file with --timestamp-boundary");
  return RecordingClock(Input, Wanted);
}

RecordedTime RecordingClock::timeSoFar(const RecordTally &Tally) const {
  const Header &Head = Input.header();
  RecordedTime Time{.Start = std::min(Tally.FirstTime, Tally.LastTime)};
  Time.Duration = Tally.LastTime - Time.Start;
  Time.Sampled = hasSampleTimes(Head)
                     ? TimeRange{Head.FirstSampleTime, Head.LastSampleTime}
                     : TimeRange{Time.Start, Tally.LastTime};
  // perf writes the file to its end just after the last record.
  const auto Date =
      int64_t(Head.ReferenceDate != 0 && Time.Start != 0
                  ? Head.ReferenceDate + (Time.Start - Head.ReferenceTime)
                  : uint64_t(Input.modifiedAt()) - Time.Duration);
  Time.Date = std::max<int64_t>(Date, 0) / 1000;
  return Time;
}

std::vector<TimeRange> RecordingClock::ranges(const RecordTally &Tally) const {
  const RecordedTime Time = timeSoFar(Tally);
  const bool IsMeasured = Wanted.Measure != TimeMeasure::None;
  // Adjacent ranges must not both get the sample on their border. Spans end
  // there anyway.
  const uint64_t Border = IsMeasured ? 0 : 1;
  std::vector<TimeRange> Ranges = Wanted.When.Ranges;
  for (const Interval Part : Wanted.When.Offsets)
    Ranges.push_back({llvm::SaturatingAdd(Time.Start, Part.Start),
                      llvm::SaturatingAdd(Time.Start, Part.End - Border)});
  // Threads live before the first sample, and after the last.
  for (const auto [From, To] : Wanted.When.Shares)
    Ranges.push_back({IsMeasured && From == 0 ? 0 : Time.timeAt(From),
                      To < 1       ? Time.timeAt(To) - Border
                      : IsMeasured ? UINT64_MAX
                                   : Time.timeAt(To)});
  return Ranges;
}

void RecordingClock::finish(const RecordTally &Tally, Profile &Counted,
                            Diagnostics &Diags) const {
  RecordedTime &Time = Counted.Inputs[0].Time = timeSoFar(Tally);
  const std::vector<Interval> Parts = Time.locate(Wanted.When);
  Time.Selected = unite({{0, Time.Duration}});
  if (!Parts.empty())
    Time.Selected = intersect(Time.Selected, unite(Parts));
  if (!Wanted.ListsAsRecorded)
    for (ListedSample &Sample : Counted.Listing)
      Sample.Time -= std::min(Sample.Time, Time.Start);

  if (const std::string Miss =
          Time.describeMiss(Wanted.When, !Counted.Samples.empty());
      !Miss.empty())
    Diags.warn(Input.name() + ": " + Miss, "empty");
}

} // namespace llperf
