#include "Waits/MeasuredRows.h"

#include "Profile/Markers.h"

namespace llperf {
namespace {

class RowMaker {
public:
  RowMaker(const CriticalPath &Path, StackTables Stacks, const Query &Wanted,
           Profile &Into, CountTables Rows)
      : Path(Path), Stacks(Stacks), Wanted(Wanted), Into(Into),
        Keys(*Rows.Keys), Counts(*Rows.Samples), NewLocations(Stacks.size()) {}

  void add(const TimeSheet::Entry &Entry, Weight Cost) {
    const Activity &What = Entry.What;
    Frames.clear();
    End = StackEnd::Whole;
    if (What.Lack == StackLack::Exiting)
      addMarker(marker::Exiting);
    else if (What.State != TaskState::Running || !What.Stack)
      addMarker(marker::ofState(What.State));
    if (What.Lack == StackLack::NeverRan)
      addMarker(marker::NeverRan);
    addStack(What.Stack);
    for (LinkId Next = What.Path; Next && Wanted.Stacks;
         Next = Path.link(Next).Outer) {
      if (std::exchange(End, StackEnd::Whole) == StackEnd::StackCopyTooSmall)
        addMarker(marker::Truncated);
      addMarker(textOf(Path.link(Next)));
      addStack(Path.link(Next).Waiter);
    }
    if (const size_t Most = Wanted.Stacks ? std::max(Wanted.MaxStack, 1U) : 1;
        Frames.size() > Most) {
      Frames.resize(Most);
      End = StackEnd::DepthLimit;
    }
    const SampleContext Context{.Event = EventId(Into.Events.size() - 1),
                                .Thread = What.Thread,
                                .Input = InputId(0),
                                .Waker = What.Waker,
                                .Cpu = What.Cpu,
                                .End = End,
                                .State = What.State,
                                .Woken = What.Cause,
                                .Parallelism = What.Parallelism,
                                .Time = Entry.TimeSlot};
    Counts.count(
        {Keys.context(narrowed(Context, Wanted)), Frames.front(), {}, Cost},
        std::span(Frames).subspan(1));
  }

private:
  std::string textOf(const PathLink &Link) const {
    if (Link.What == PathLink::Kind::MoreWakers)
      return marker::MoreWakers;
    if (!Link.Waker)
      return marker::wokenBy(Link.Cause);
    return (Link.What == PathLink::Kind::StartedBy ? "[started by "
            : Link.Cause == WakeCause::Exit        ? "[woken by the exit of "
                                                   : "[woken by ") +
           Into.Threads[Link.Waker].Comm + "]";
  }

  void addMarker(std::string_view Text) {
    LocationId &Known = Markers[std::string(Text)];
    if (!Known)
      Known = Keys.location({.Object = Into.Objects.add(marker::object(Text))});
    Frames.push_back(Known);
  }

  void addStack(StackNumber Which) {
    if (!Which)
      return;
    const size_t Table = Which.Index % Stacks.size();
    const KeyTables &OldKeys = *Stacks[Table].Keys;
    const SampleCount &Row =
        (*Stacks[Table].Samples)[Which.Index / Stacks.size()];
    std::vector<LocationId> &Known = NewLocations[Table];
    Known.resize(OldKeys.Locations.size());
    const auto Add = [&](LocationId Old) {
      LocationId &New = Known[Old.Index];
      Frames.push_back(New ? New : New = Keys.location(OldKeys[Old]));
    };
    Add(Row.Where);
    std::ranges::for_each(Row.Callers, Add);
    End = OldKeys.Contexts[Row.Context.Index].End;
  }

  const CriticalPath &Path;
  StackTables Stacks;
  const Query &Wanted;
  Profile &Into;
  KeyTables &Keys;
  SampleTable &Counts;
  /// By table and old id.
  std::vector<std::vector<LocationId>> NewLocations;
  absl::flat_hash_map<std::string, LocationId> Markers;
  /// Of the row in hand, innermost first, and why its outermost stack ends.
  std::vector<LocationId> Frames;
  StackEnd End = StackEnd::Whole;
};

} // namespace

void addMeasuredRows(TimeSheet &Sheet, const CriticalPath &Path,
                     StackTables Stacks, const Query &Wanted, Profile &Into,
                     CountTables Rows) {
  RowMaker Maker(Path, Stacks, Wanted, Into, Rows);
  std::vector<uint32_t> RowOfEntry;
  for (uint32_t Number = 0; Number < Sheet.size(); ++Number) {
    Maker.add(Sheet.entry(Number), Sheet.cost(Number));
    if (Wanted.Listing)
      RowOfEntry.push_back(Rows.Samples->lastRow());
  }
  std::vector<ListedSample> &Listing = Rows.Samples->Listing;
  Listing = Sheet.takeListing();
  for (ListedSample &Sample : Listing)
    Sample.Row = RowOfEntry[Sample.Row];
  std::ranges::stable_sort(Listing, {}, &ListedSample::Time);
  Into.SpanLengths = Sheet.takeSpanLengths();
}

} // namespace llperf
