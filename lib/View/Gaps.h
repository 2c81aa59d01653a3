// What a profile does not know (names, lines, callers), why, and the remedy.
#pragma once

#include "View/View.h"

namespace llperf {

enum class GapKind : uint8_t { Name, Line, Stack };

struct Gap {
  GapKind Kind;
  /// Stable, for programs: `file-not-found`.
  std::string_view Code;
  std::string Cause, Remedy;
  /// The period of the samples that it affects: for a name or line, those taken
  /// there.
  uint64_t Period = 0;
  /// For a name, the period of the samples with such a frame anywhere.
  uint64_t PeriodInStacks = 0;
};

struct ObjectGaps {
  ObjectId Object;
  uint64_t Period = 0, PeriodInStacks = 0;
  std::vector<Gap> Gaps;
};

/// Of one event's samples that pass the filters.
struct EventGaps {
  EventId Event;
  Weight Total;
  bool HasStacks = false;
  /// Periods.
  uint64_t Named = 0, WithLine = 0, WithWholeStack = 0;
  /// Heaviest first.
  std::vector<ObjectGaps> Objects;
};

/// Adds what findGaps needs to Wanted.
void askForGaps(const Profile &Headers, Query &Wanted);
EventGaps findGaps(const View &Samples, EventId Event);

/// Fails when less than Percent of one of the events has a name.
llvm::Error requireNames(const View &Samples, std::span<const EventId> Events,
                         double Percent);

} // namespace llperf
