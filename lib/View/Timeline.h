// One event's cost in each slot of time, with what led it there.
#pragma once

#include "View/Listing.h"
#include "View/View.h"

namespace llperf {

/// How a slot is unlike the rest.
enum class Oddity : uint8_t {
  None,
  /// Much busier.
  Burst,
  /// Much less busy.
  Stall,
  /// About as busy, with other work.
  Shift,
};
inline constexpr std::array OddityNames = {"", "burst", "stall", "shift"};

struct TimelineSlot {
  struct Leader {
    /// An index of Timeline::Labels.
    uint32_t Label;
    uint64_t Period;
  };

  Interval Times;
  /// How much of that was recorded and selected.
  uint64_t Length = 0;
  Weight Cost;
  /// The mean numbers of threads that ran, and that waited. For an event that
  /// is not one of time, Busy is its period per second.
  double Busy = 0, Waiting = 0;
  /// The few with the most own cost, heaviest first.
  std::vector<Leader> Leaders;
  Oddity Mark = Oddity::None;
  /// The label whose share, with its callees, is furthest above its usual one,
  /// if that is far.
  uint32_t Risen = NoIndex;
};

/// Slots in a row that have one mark.
struct Episode {
  Interval Times;
  Oddity Mark;
  uint32_t Risen;
};

struct Timeline {
  EventId Event;
  uint64_t SlotWidth = 0;
  /// Whether Busy counts threads, and which of Busy and Waiting mean anything.
  bool IsOfTime = false, HasBusy = true, HasWaiting = false;
  /// Those that --time leaves out are missing.
  std::vector<TimelineSlot> Slots;
  /// Not yet escaped.
  std::vector<std::string> Labels;
  std::vector<Episode> Episodes;
  /// The longest time in which nothing ran, if that is unusually long.
  std::optional<Interval> Silence;
};

struct TimelineSettings {
  /// What leads a slot.
  std::vector<KeyPtr> Keys;
  /// Zero: the narrowest round width that gives no more than MostSlots.
  uint64_t SlotWidth = 0;
  uint64_t MostSlots = 60;
  /// The times that get rows. What is usual is still judged by all of them.
  Intervals Shown{{}};
  /// Whether to look at callers, where they were recorded.
  bool Callers = true;
  bool FullSourcePaths = false;
};

/// Fails, saying that Asker needs it, unless one of Events has true times.
llvm::Error requireTimeline(const Profile &Headers,
                            std::span<const EventId> Events,
                            const std::string &Asker);
/// Whether that holds, and no input is a saved profile, which has only sums.
bool canPlaceInTime(const Profile &Headers, std::span<const EventId> Events);

/// Adds what a timeline needs to Wanted. Fails if the inputs lack that.
llvm::Error askForTimeline(const TimelineSettings &Settings,
                           const Profile &Headers,
                           std::span<const EventId> Events, Query &Wanted);

/// The narrowest slots in which an event has enough samples to show a level.
uint64_t narrowestSlot(const Event &Counted);

/// The longest first.
std::vector<Episode> longestEpisodes(const Timeline &Line, size_t Most);

/// Fails if the slots are too many.
llvm::Expected<Timeline> buildTimeline(const View &Samples, EventId Event,
                                       const TimelineSettings &Settings);

} // namespace llperf
