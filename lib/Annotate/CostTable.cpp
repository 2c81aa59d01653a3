#include "Annotate/CostTable.h"

#include "Support/Color.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

namespace llperf {
namespace {

std::string alignedRight(const std::string &Text, size_t Width) {
  return padding(Width, Text) + Text;
}

/// Gives up the spaces that align an instruction, then the middle of its
/// operands.
std::string fittedInstruction(llvm::StringRef Text, size_t Width) {
  const auto [Mnemonic, Rest] = Text.ltrim(' ').split(' ');
  const std::string Head = Mnemonic.str() + " ";
  const std::string_view Operands = Rest.ltrim(' ');
  const size_t Room = Width - std::min(Width, Head.size());
  if (displayWidth(Operands) > Room)
    return Head + elide(Operands, Room);
  const size_t Indent =
      std::min(Text.find_first_not_of(' '), Room - displayWidth(Operands));
  return (std::string(Indent, ' ') + Head).append(Operands);
}

std::string fittedText(const CostRow &Row, size_t Width) {
  if (displayWidth(Row.Text) <= Width)
    return Row.Text;
  if (Row.Look == CostRow::Style::Instruction)
    return fittedInstruction(Row.Text, Width);
  if (Row.Look == CostRow::Style::Heading)
    return elide(Row.Text, Width);
  return cutShort(Row.Text, Width);
}

/// A function's name is left out sooner than cut, or than crowd out the text.
std::string fittedTag(const CostRow &Row, size_t Room) {
  constexpr size_t LeastText = 20, LeastName = 14;
  const std::string Tag = elide(Row.Tag, Room * 2 / 3);
  const size_t Shared =
      Room - std::min(Room, displayWidth(Tag) + (2 * ColumnGap));
  const size_t Text = displayWidth(Row.Text);
  const std::string Name =
      withFewerScopes(Row.Function, std::max(Shared, Text + LeastName) - Text);
  const bool Fits = displayWidth(Name) + std::min(Text, LeastText) <= Shared;
  return Name.empty() || !Fits ? Tag : Name + "  " + Tag;
}

void printLine(llvm::raw_ostream &Out, llvm::StringRef Line) {
  Out << Line.rtrim(' ') << '\n';
}

} // namespace

std::string withFewerScopes(llvm::StringRef Name, size_t Width) {
  while (Name.size() > Width) {
    const auto [Scope, Rest] = Name.split("::");
    // Otherwise these colons are among the parameters.
    if (Rest.empty() || Scope.count('(') != Scope.count(')'))
      break;
    Name = Rest;
  }
  return Name.str();
}

CostTable::CostTable(const Profile &Data, const Annotations &All,
                     const Annotation &Function, const TableStyle &Style)
    : Style(Style) {
  constexpr size_t PercentWidth = 7, LatencyWidth = 9, LongestEvent = 18;
  for (size_t Event = 0; Event < All.Events.size(); ++Event) {
    const Cost &Total = Function.Spent[Event];
    const size_t First = Columns.size();
    const auto Whole = [&](Weight Local) {
      return Style.Percentages.IsGlobal ? All.Totals[Event] : Local;
    };
    const auto AddCount = [&](const std::string &Title,
                              uint64_t Weight::*Measure) {
      Columns.push_back(
          {Event, Title, &Cost::Self, Measure, std::nullopt,
           ColumnGap + std::max(Title.size(),
                                std::to_string(Total.Self.*Measure).size())});
    };
    Columns.push_back({Event, "Self", &Cost::Self, &Weight::Period,
                       Total.Self.Period, PercentWidth + 1, Whole(Total.Self)});
    if (Style.Samples)
      AddCount("Samples", &Weight::Samples);
    if (Style.Periods)
      AddCount("Period", &Weight::Period);
    if (Total.Latency.Samples != 0)
      Columns.push_back({Event, "Latency", &Cost::Latency, &Weight::Period,
                         std::nullopt, LatencyWidth});
    if (Total.Calls.Samples != 0)
      Columns.push_back({Event, "Calls", &Cost::Calls, &Weight::Period,
                         Function.Inclusive[Event].Period, PercentWidth + 1,
                         Whole(Function.Inclusive[Event])});
    if (All.Events.size() == 1)
      return;
    const std::string Name =
        elide(terminalSafe(Data.Events[All.Events[Event]].Name), LongestEvent);
    size_t Width = 0;
    for (const Column &Each : llvm::drop_begin(Columns, First))
      Width += Each.Width;
    const size_t Needed = std::max(Width, ColumnGap + displayWidth(Name));
    Columns[First].Width += Needed - Width;
    EventTitles += alignedRight(Name, Needed);
  }
}

double CostTable::heat(const Costs &Spent) const {
  double Largest = 0;
  for (const Column &Each : Columns)
    if (Each.Whole && !Spent.empty())
      Largest = std::max(
          Largest, percent((Spent[Each.Event].*Each.Kind).Period, *Each.Whole));
  return Largest;
}

double CostTable::shareIn(const Column &Of, Weight Part) const {
  return Style.Percentages.OfSamples
             ? percent(Part.Samples, Of.ShownWhole.Samples)
             : percent(Part.Period, Of.ShownWhole.Period);
}

double CostTable::share(const Costs &Spent) const {
  double Largest = 0;
  for (const Column &Each : Columns)
    if (Each.Whole && !Spent.empty())
      Largest = std::max(Largest, shareIn(Each, Spent[Each.Event].*Each.Kind));
  return Largest;
}

std::string CostTable::cell(const Column &Of, const Costs &Spent) const {
  const Weight Part = Spent.empty() ? Weight() : Spent[Of.Event].*Of.Kind;
  if (Part.Samples == 0)
    return padding(Of.Width, "");
  if (Of.Kind == &Cost::Latency)
    return alignedRight(printed(" %.1f", Spent[Of.Event].meanLatency()),
                        Of.Width);
  if (!Of.Whole)
    return alignedRight(std::to_string(Part.*Of.Measure), Of.Width);
  return painted(alignedRight(printed("%.2f%%", shareIn(Of, Part)), Of.Width),
                 heatColor(percent(Part.Period, *Of.Whole)), Style.Color);
}

/// The row's text, and its tag at the end of Room.
std::string CostTable::fitted(const CostRow &Row, size_t Room) const {
  std::string Text = Row.Text;
  std::string Tag =
      Row.Function.empty() ? Row.Tag : Row.Function + "  " + Row.Tag;
  if (Style.Width != 0) {
    Tag = fittedTag(Row, Room);
    Text = fittedText(Row,
                      Room - (Tag.empty() ? 0 : displayWidth(Tag) + ColumnGap));
  }
  const Color Heat = heatColor(heat(Row.Spent));
  const std::array Colors{Heat, Heat, Color::Cyan, Color::Faint, Color::Yellow};
  std::string Line = painted(Text, Colors[size_t(Row.Look)], Style.Color);
  if (!Tag.empty())
    Line += "  " + padding(Room - ColumnGap, Text + Tag) +
            painted(Tag, Color::Faint, Style.Color);
  return Line;
}

void CostTable::print(llvm::raw_ostream &Out, const std::string &LabelTitle,
                      const std::string &Title,
                      std::span<const CostRow> Rows) const {
  // Tags stay near their text on a wide terminal.
  constexpr size_t UsualWidth = 100, WidestPage = 140, LeastRoom = 24;
  size_t LabelWidth = LabelTitle.size();
  for (const CostRow &Row : Rows)
    LabelWidth = std::max(LabelWidth, Row.Label.size());
  const size_t MarginWidth =
      Rows.empty() ? 0 : displayWidth(Rows.front().Margin);
  const auto Lead = [&](const std::string &Label, const std::string &Margin) {
    return (LabelWidth == 0 ? "" : alignedRight(Label, LabelWidth + 2)) + " " +
           alignedRight(Margin, MarginWidth) + " ";
  };

  std::string Titles;
  for (const Column &Each : Columns)
    Titles += alignedRight(Each.Title, Each.Width);
  Titles += Lead(LabelTitle, "");
  const size_t Page =
      Style.Width == 0 ? UsualWidth : std::min<size_t>(Style.Width, WidestPage);
  const size_t Room = std::max(Page, Titles.size() + LeastRoom) - Titles.size();
  if (!EventTitles.empty())
    printLine(Out, painted(EventTitles, Color::Faint, Style.Color));
  printLine(Out, painted(Titles + Title, Color::Faint, Style.Color));

  for (const CostRow &Row : Rows) {
    std::string Line;
    for (const Column &Each : Columns)
      Line += cell(Each, Row.Spent);
    printLine(Out, Line + Lead(Row.Label, Row.Margin) + fitted(Row, Room));
  }
}

} // namespace llperf
