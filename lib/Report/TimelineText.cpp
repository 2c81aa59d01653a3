#include "Report/TimelineText.h"

#include "Support/Color.h"
#include "Support/Fit.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

constexpr size_t MostEpisodes = 8, ShownLeaders = 3;

double seconds(uint64_t Nanoseconds) { return double(Nanoseconds) / 1e9; }

const char *busyName(const Timeline &Line) {
  return Line.IsOfTime ? "cpus" : "per_second";
}

class TimelineWriter {
public:
  TimelineWriter(const Timeline &Line, const TextStyle &Style)
      : Line(Line), Style(Style),
        BarWidth(Style.LineWidth != 0 && Style.LineWidth < 100 ? 12 : 24) {
    const std::string Width = exactSeconds(Line.SlotWidth);
    Decimals = Width.size() - std::min(Width.size() - 1, Width.find('.')) - 1;
    // One busy CPU fills the bar, unless more were busy.
    Highest = Line.IsOfTime ? 1 : 0;
    for (const TimelineSlot &Slot : Line.Slots)
      Highest = std::max(Highest, Slot.Busy + Slot.Waiting);
  }

  std::vector<std::string> rows() const;

private:
  using Cells = std::vector<std::string>;

  Cells headings() const;
  Cells cellsOf(const TimelineSlot &Slot) const;
  std::string barOf(const TimelineSlot &Slot) const;
  std::string leadersOf(const TimelineSlot &Slot, size_t Room) const;

  const Timeline &Line;
  const TextStyle &Style;
  size_t BarWidth, Decimals = 0;
  double Highest = 0;
};

TimelineWriter::Cells TimelineWriter::headings() const {
  Cells Names{"Time"};
  if (Line.HasBusy)
    Names.emplace_back(Line.IsOfTime ? "CPUs" : "Per second");
  if (Line.HasWaiting)
    Names.emplace_back("Waiting");
  Names.insert(Names.end(), {"Activity", "Mark"});
  return Names;
}

std::string TimelineWriter::barOf(const TimelineSlot &Slot) const {
  // Anything at all shows.
  const auto Length = [&](double Level) -> size_t {
    return Level <= 0 ? 0
                      : std::max(1L, std::lround(BarWidth * Level / Highest));
  };
  std::string Bar(Length(Slot.Busy), '=');
  Bar.resize(Length(Slot.Busy + Slot.Waiting), '.');
  return Bar;
}

TimelineWriter::Cells TimelineWriter::cellsOf(const TimelineSlot &Slot) const {
  std::string Time = "+" + exactSeconds(Slot.Times.Start);
  if (Decimals != 0) {
    Time += Time.find('.') == std::string::npos ? "." : "";
    Time.resize(Time.find('.') + 1 + Decimals, '0');
  }
  Cells Texts{Time};
  if (Line.HasBusy)
    Texts.push_back(printed(Line.IsOfTime ? "%.2f" : "%.0f", Slot.Busy));
  if (Line.HasWaiting)
    Texts.push_back(printed("%.2f", Slot.Waiting));
  Texts.insert(Texts.end(), {barOf(Slot), OddityNames[size_t(Slot.Mark)]});
  return Texts;
}

/// As many as fit in Room, of those that have a tenth of the slot.
std::string TimelineWriter::leadersOf(const TimelineSlot &Slot,
                                      size_t Room) const {
  constexpr size_t ShortestName = 16, LongestName = 60;
  const auto NameOf = [&](uint32_t Label) {
    const std::string Name = terminalSafe(Line.Labels[Label]);
    return Style.Separator.empty() ? elide(Name, LongestName) : Name;
  };
  std::string Text;
  if (Slot.Risen != NoIndex &&
      llvm::none_of(llvm::ArrayRef(Slot.Leaders).take_front(2),
                    [&](const auto &Next) { return Next.Label == Slot.Risen; }))
    Text = "(more in " + elide(NameOf(Slot.Risen), Room / 3) + ") ";
  for (const auto [Place, Next] : llvm::enumerate(Slot.Leaders)) {
    const double Share = percent(Next.Period, Slot.Cost.Period);
    const std::string Before = Place == 0 ? "" : ", ",
                      Name = NameOf(Next.Label),
                      After = printed(" %.0f%%", Share);
    const size_t Left = Room - std::min(Room, displayWidth(Text) +
                                                  Before.size() + After.size());
    if (Place != 0 && (Place == ShownLeaders || Share < 10 ||
                       Left < std::min(ShortestName, Name.size())))
      break;
    Text.append(Before).append(elide(Name, Left)).append(After);
  }
  return Text;
}

std::vector<std::string> TimelineWriter::rows() const {
  std::vector<Cells> Rows{headings()};
  for (const TimelineSlot &Slot : Line.Slots)
    Rows.push_back(cellsOf(Slot));
  const size_t Numbers = Rows.front().size() - 2;
  std::vector<size_t> Widths(Numbers);
  for (const Cells &Row : Rows)
    for (const auto &[Width, Text] : llvm::zip(Widths, Row))
      Width = std::max(Width, Text.size());
  Widths.insert(Widths.end(), {BarWidth, 5});
  size_t Room = Style.LineWidth == 0 ? SIZE_MAX : Style.LineWidth - ColumnGap;
  for (const size_t Width : Widths)
    Room -= std::min(Room, ColumnGap + Width);

  std::vector<std::string> Texts;
  for (size_t Number = 0; Number < Rows.size(); ++Number) {
    const std::string Last =
        Number == 0 ? "Led by" : leadersOf(Line.Slots[Number - 1], Room);
    std::string Text = Number == 0 ? "# " : Style.Separator.empty() ? "  " : "";
    for (const auto [Column, Cell] : llvm::enumerate(Rows[Number])) {
      const std::string Padding = padding(Widths[Column], Cell);
      if (!Style.Separator.empty())
        Text.append(Cell).append(Style.Separator);
      else if (Column < Numbers)
        Text.append(Padding).append(Cell).append(ColumnGap, ' ');
      else
        Text.append(painted(Cell, Column == Numbers ? Color::Cyan : Color::Red,
                            Style.Color && Number != 0))
            .append(Padding)
            .append(ColumnGap, ' ');
    }
    Text += Style.Separator.empty() ? Last
                                    : withoutSeparator(Last, Style.Separator);
    Texts.emplace_back(llvm::StringRef(Text).rtrim(' '));
  }
  return Texts;
}

void writeFindings(llvm::raw_ostream &Out, const Timeline &Line,
                   CommandFor Command) {
  const std::vector<Episode> Longest = longestEpisodes(Line, MostEpisodes);
  Out << "#\n";
  for (const Episode &Odd : Line.Episodes)
    if (llvm::any_of(Longest,
                     [&](auto &Shown) { return Shown.Times == Odd.Times; }))
      Out << "# A " << describeEpisode(Line, Odd) << '\n';
  if (Line.Episodes.size() > Longest.size())
    Out << "# And " << Line.Episodes.size() - Longest.size()
        << " shorter ones\n";
  if (Line.Episodes.empty())
    Out << "# No slot is unlike the rest\n";
  if (Line.Silence)
    Out << (Line.HasWaiting ? "# Nothing ran for " : "# No samples for ")
        << secondsText(Line.Silence->length()) << " at "
        << rangeText(roundedInwards(*Line.Silence)) << '\n';
  if (const std::string Next = Longest.empty() ? "" : Command(Longest.front());
      !Next.empty())
    Out << "# To compare with the rest: " << terminalSafe(Next) << '\n';
}

} // namespace

std::vector<std::string> timelineRows(const Timeline &Line,
                                      const TextStyle &Style) {
  return TimelineWriter(Line, Style).rows();
}

std::string describeEpisode(const Timeline &Line, const Episode &Odd) {
  constexpr size_t LongestName = 40;
  return std::string(OddityNames[size_t(Odd.Mark)]) + " at " +
         rangeText(roundedInwards(Odd.Times)) +
         (Odd.Risen == NoIndex
              ? ""
              : ", in " +
                    elide(terminalSafe(Line.Labels[Odd.Risen]), LongestName));
}

void writeTimelineText(llvm::raw_ostream &Out, const Timeline &Line,
                       const Profile &Data, const TextStyle &Style,
                       CommandFor Command) {
  if (Style.Headings) {
    Out << "# Timeline of " << terminalSafe(Data.Events[Line.Event].measure())
        << ", in slots of " << exactSeconds(Line.SlotWidth) << " s\n";
    if (Data.Inputs.size() > 1)
      Out << "# The recordings are laid over each other, each from its start\n";
    Out << "#\n";
  }
  const std::vector<std::string> Rows = timelineRows(Line, Style);
  for (const std::string &Row : llvm::drop_begin(Rows, Style.Headings ? 0 : 1))
    Out << Row << '\n';
  if (Style.Headings) {
    writeFindings(Out, Line, Command);
    Out << '\n';
  }
}

void writeTimelineJson(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                       const Profile &Data, const Diagnostics &Diags) {
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.beginObject().key("events").objectLines(
      2, Lines, [&](const Timeline &Line) {
        Json.member("name", Data.Events[Line.Event].Name);
        Json.member("slot", seconds(Line.SlotWidth));
        Json.key("rows").objectLines(
            4, Line.Slots, [&](const TimelineSlot &Slot) {
              Json.member("time", seconds(Slot.Times.Start));
              Json.member("seconds", seconds(Slot.Length));
              Json.member("samples", Slot.Cost.Samples)
                  .member("period", Slot.Cost.Period);
              if (Line.HasBusy)
                Json.member(busyName(Line), Slot.Busy);
              if (Line.HasWaiting)
                Json.member("waiting", Slot.Waiting);
              if (Slot.Mark != Oddity::None)
                Json.member("mark", OddityNames[size_t(Slot.Mark)]);
              if (Slot.Risen != NoIndex)
                Json.member("risen", Line.Labels[Slot.Risen]);
              Json.key("leaders").beginArray();
              for (const auto &[Label, Period] : Slot.Leaders)
                Json.beginObject()
                    .member("name", Line.Labels[Label])
                    .member("overhead", percent(Period, Slot.Cost.Period))
                    .endObject();
              Json.endArray();
            });
      });
  Diags.writeTo(Json.lineBreak());
  Json.endObject().endLine();
  Out << Text;
}

void writeTimelineCsv(llvm::raw_ostream &Out, std::span<const Timeline> Lines,
                      const Profile &Data) {
  Out << "event,time,seconds,samples,period,cpus,waiting,per_second,mark,risen,"
         "leader,overhead\n";
  for (const Timeline &Line : Lines) {
    const auto Level = [](bool Holds, double Value) {
      return Holds ? unrounded(Value) : "";
    };
    const auto Label = [&](uint32_t Which) {
      return Which == NoIndex ? "" : csvCell(Line.Labels[Which]);
    };
    for (const TimelineSlot &Slot : Line.Slots) {
      const TimelineSlot::Leader First = Slot.Leaders.empty()
                                             ? TimelineSlot::Leader{NoIndex, 0}
                                             : Slot.Leaders[0];
      Out << csvCell(Data.Events[Line.Event].Name) << ','
          << exactSeconds(Slot.Times.Start) << ',' << exactSeconds(Slot.Length)
          << ',' << Slot.Cost.Samples << ',' << Slot.Cost.Period << ','
          << Level(Line.HasBusy && Line.IsOfTime, Slot.Busy) << ','
          << Level(Line.HasWaiting, Slot.Waiting) << ','
          << Level(!Line.IsOfTime, Slot.Busy) << ','
          << OddityNames[size_t(Slot.Mark)] << ',' << Label(Slot.Risen) << ','
          << Label(First.Label) << ','
          << Level(First.Period != 0, percent(First.Period, Slot.Cost.Period))
          << '\n';
    }
  }
}

} // namespace llperf
