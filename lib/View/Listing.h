// Costs by time, from a profile's listing. A sample counts at its moment, and a
// span of a measure is shared out among the times that it covers.
#pragma once

#include "Profile/Profile.h"

namespace llperf {

/// A listed sample, with the time that it lasted.
struct TimedSample : ListedSample {
  /// Zero unless it is a span.
  uint64_t Length = 0;

  TimedSample(const Profile &Data, const ListedSample &Listed);

  uint64_t end() const { return Time + std::min(Length, UINT64_MAX - Time); }
  /// Of a span that overlaps Part. The parts of a span add up to its period.
  uint64_t periodWithin(Interval Part) const;
};

/// By row of the profile's samples. A span is one sample if any of it is there.
std::vector<Weight> costsDuring(const Profile &Data, const Intervals &Times);

/// What was counted of any of the inputs, each from its own start.
Intervals recordedTimes(const Profile &Data);

/// Slots of one width, at its multiples from the recording's start.
struct TimeSlots {
  uint64_t Width = 1;
  /// From the first slot's start to the end of the time, which may cut the last
  /// slot short.
  Interval Whole{0, 0};

  /// Those that cover Times.
  TimeSlots(const Intervals &Times, uint64_t Width);
  /// Likewise with the least width of 1, 2, 5, 10, 20, … nanoseconds that is at
  /// least Narrowest, and makes no more slots than Most.
  static TimeSlots atMost(uint64_t Most, const Intervals &Times,
                          uint64_t Narrowest);

  uint64_t size() const {
    return (std::max<uint64_t>(Whole.length(), 1) - 1) / Width + 1;
  }
  Interval operator[](uint64_t Slot) const {
    const uint64_t Start = Whole.Start + Slot * Width;
    return {Start, Start + std::min(Width, Whole.End - Start)};
  }
  /// A time outside them all goes to the nearest.
  uint64_t slotOf(uint64_t Time) const {
    const uint64_t Inside =
        std::min(Time, std::max<uint64_t>(Whole.End, 1) - 1);
    return (Inside - std::min(Inside, Whole.Start)) / Width;
  }
};

struct SlotCost {
  uint32_t Account, Slot;
  Weight Cost;
};

/// What each account cost in each slot, sorted by both. A row with an account
/// of NoIndex is left out, and so is all time but Only. A span is a sample in
/// the first of its slots.
std::vector<SlotCost> addUpOverTime(const Profile &Data,
                                    std::span<const uint32_t> AccountOfRow,
                                    const TimeSlots &Slots,
                                    const Intervals &Only = {{}});

} // namespace llperf
