// perf-hist's timeline, in which a range of time can be chosen.
#include "Browse/Cursor.h"
#include "Browse/Page.h"
#include "Report/TimelineText.h"
#include "Support/Fit.h"
#include "Support/Timings.h"
#include "View/Spelling.h"

namespace llperf {
namespace {

class TimePage final : public Page {
public:
  llvm::Error show(const Scene &Next) override;
  void layOut(Extent NewRoom) override;
  Reaction press(const Key &Pressed) override;
  Screen draw() const override;

  std::string hints() const override {
    return Anchor ? "Arrows extend the range  Enter zoom to it  Space cancel"
                  : "Space start a range  Enter zoom  n next odd slot  q back";
  }
  std::string command() const override {
    return Now.command("perf-hist") + " --timeline --time-quantum " +
           exactSeconds(Line.SlotWidth) + "s";
  }

private:
  /// The first and the last of the chosen slots.
  std::pair<size_t, size_t> range() const {
    return std::minmax({Anchor.value_or(Place.At), Place.At});
  }
  Reaction goToNextEpisode();

  Scene Now;
  Extent Room;
  Timeline Line;
  /// The times that the slots are of.
  Intervals Shown;
  /// The headings, and then one for each slot.
  std::vector<std::string> Rows;
  Cursor Place;
  std::optional<size_t> Anchor;
};

llvm::Error TimePage::show(const Scene &Next) {
  if (llvm::Error Lack = Next.requireSamples())
    return Lack;
  Workspace &Work = *Next.Work;
  FilterSettings Filters = Next.Chosen.Rows.Filters;
  TimelineSettings Settings{.Keys = {findField("sym").Key}};
  // What is usual is judged by all of the time.
  Settings.Shown = std::exchange(Filters.During, {}).value_or(Settings.Shown);
  Query Wanted = Next.Shown->Plan.Wanted;
  Wanted.Branches = false;
  llvm::Expected<const Profile &> Headers = Work.headers(Wanted.Measure);
  if (!Headers)
    return Headers.takeError();
  if (llvm::Error Lack = askForTimeline(Settings, *Headers,
                                        {{Next.eventIn(*Headers)}}, Wanted))
    return Lack;
  llvm::Expected<std::shared_ptr<Session>> Loaded = Work.load(Wanted, Filters);
  if (!Loaded)
    return Loaded.takeError();
  const Timings::Scope Pass(Work.runtime().Timers, "timeline");
  const Profile &Data = (*Loaded)->profile();
  const View Samples(Data, Filters, Work.runtime().Threads);
  if (llvm::Error Failure =
          buildTimeline(Samples, Next.eventIn(Data), Settings).moveInto(Line))
    return Failure;
  Shown = intersect(recordedTimes(Data), Settings.Shown);
  Now = Next;
  Anchor.reset();
  Rows.clear();
  return llvm::Error::success();
}

void TimePage::layOut(Extent NewRoom) {
  if (std::exchange(Room, NewRoom).Width != NewRoom.Width || Rows.empty()) {
    TextStyle Style;
    Style.LineWidth = std::max<size_t>(Room.Width, ColumnGap + 1);
    Style.Color = true;
    Rows = timelineRows(Line, Style);
  }
  Place.settle(Line.Slots.size(), Room.Height - 1);
}

/// It becomes the range.
Reaction TimePage::goToNextEpisode() {
  if (Line.Episodes.empty())
    return {.Says = "No slot is unlike the rest"};
  const auto Later = llvm::find_if(Line.Episodes, [&](const Episode &Odd) {
    return Odd.Times.Start >= Line.Slots[Place.At].Times.End;
  });
  const Episode &Odd =
      Later == Line.Episodes.end() ? Line.Episodes.front() : *Later;
  const auto SlotAt = [&](uint64_t Time) {
    return llvm::partition_point(Line.Slots,
                                 [&](const TimelineSlot &Slot) {
                                   return Slot.Times.End <= Time;
                                 }) -
           Line.Slots.begin();
  };
  Anchor = SlotAt(Odd.Times.Start);
  Place.At = SlotAt(Odd.Times.End - 1);
  return {.Says = "A " + describeEpisode(Line, Odd) + ". Enter zooms to it"};
}

Reaction TimePage::press(const Key &Pressed) {
  Key Moved = Pressed;
  if (Line.Slots.empty() || (Pressed == "Click" && Moved.Line-- == 0))
    return {.IsTaken = false};
  if (Pressed == " " || Place.isClickedAgain(Moved) ||
      (Pressed == "Escape" && Anchor)) {
    Anchor = Anchor ? std::nullopt : std::optional(Place.At);
    return {};
  }
  if (Pressed == "n")
    return goToNextEpisode();
  if (Pressed != "Enter")
    return {.IsTaken = Place.move(Moved, Line.Slots.size(), Room.Height - 1)};
  const auto [First, Last] = range();
  Choices Next = Now.Chosen;
  Next.Rows.Filters.During = intersect(
      {{Line.Slots[First].Times.Start, Line.Slots[Last].Times.End}}, Shown);
  return {.Leaves = true, .Chooses = std::move(Next)};
}

Screen TimePage::draw() const {
  // The rows begin with two columns for a comment's mark.
  const auto Content = [&](size_t Row) {
    return ScreenLine::ofPainted(std::string_view(Rows[Row]).substr(2));
  };
  Screen Lines{ScreenLine("  " + Content(0).text(), Color::Bold)};
  const auto [First, Last] = range();
  for (size_t I = Place.Top; I < Place.end(Line.Slots.size(), Room.Height - 1);
       ++I) {
    const bool IsInRange = Anchor && First <= I && I <= Last;
    Lines.push_back(
        listLine(ScreenLine(IsInRange ? "*" : " ").add(Content(I + 1)),
                 I == Place.At, Room.Width));
    if (IsInRange)
      Lines.back().reverse();
  }
  return Lines;
}

} // namespace

std::unique_ptr<Page> timePage() { return std::make_unique<TimePage>(); }

} // namespace llperf
