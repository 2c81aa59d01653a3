#include "Report/TextReport.h"

#include "Report/CallGraphText.h"
#include "Support/Color.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

constexpr size_t ShareWidth = 8, CountWidth = 12, LevelIndent = 3;

/// As perf abbreviates it: `119 `, `20K`.
std::string roundedCount(uint64_t Count) {
  char Unit = ' ';
  for (const char Larger : {'K', 'M', 'G'})
    if (Count > 1000) {
      Count /= 1000;
      Unit = Larger;
    }
  return std::to_string(Count) + Unit;
}

std::string eventTitle(const Profile &Data, const Histogram &Counts) {
  const EventId First = Counts.Events.front();
  std::string Names = eventNames(Data, Counts.Events);
  const std::string &Group = Data.Events[First].GroupName;
  if (Counts.Events.size() > 1 && !Group.empty())
    Names =
        (Group == "{anon_group}" ? "anon group" : Group) + " { " + Names + " }";
  const bool IsPlural = Counts.Events.size() > 1 || !Group.empty();
  return (IsPlural ? "events '" : "event '") + terminalSafe(Names) + "'";
}

/// The label of a filter that leaves Key only one name, which perf shows once
/// in place of a column.
const char *soleNameLabel(const SortKey &Key, const FilterSettings &Filters) {
  if (Key.isField())
    return nullptr;
  if (Key.Name == "comm" && Filters.Comms.size() == 1)
    return "comm";
  if (Key.Name == "dso" && Filters.Objects.size() == 1)
    return "dso";
  return Key.Name == "sym" && Filters.Symbols.size() == 1 ? "symbol" : nullptr;
}

class HistogramWriter {
public:
  HistogramWriter(llvm::raw_ostream &Out, const Report &Result,
                  const Histogram &Counts, const TextStyle &Style)
      : Out(Out), Result(Result), Plan(Result.Plan), Counts(Counts),
        Style(Style), Graphs(Out, Result, Style) {
    for (const std::vector<KeyValue> &Values : Result.Values)
      Cells.emplace_back(Values.size());
    Widest.resize(Cells.size());
    makeCells(Counts);
    if (Plan.Options.Hierarchy)
      chooseHierarchyColumns();
    else
      chooseColumns();
    fitColumns();
  }

  void write(const Profile &Data) {
    if (Style.Headings) {
      writeSummary(Data);
      writeHeadings();
    }
    writeRows(Counts, 0);
    if (Style.Headings)
      Out << '\n';
  }

private:
  struct Column {
    /// Null for a key.
    const Measure *Amount;
    /// Unused in a hierarchy, where each level has its own.
    size_t Key;
    std::string Heading;
    size_t Width;
    bool IsFixed = false;

    bool canShrink() const { return !Amount && !IsFixed; }
  };

  bool padded() const { return Style.Separator.empty(); }

  void makeCells(const RowList &List) {
    for (const Row &Line : List.Rows) {
      for (size_t Key = 0; Key < Line.Values.size(); ++Key) {
        std::string &Cell = Cells[Key][Line.Values[Key]];
        if (!Cell.empty())
          continue;
        Cell = cellText(Result.Values[Key][Line.Values[Key]]);
        Widest[Key] = std::max(Widest[Key], displayWidth(Cell));
      }
      if (Line.Below)
        makeCells(*Line.Below);
    }
  }

  std::string cellText(const KeyValue &Value) const {
    std::string Text = terminalSafe(formatValue(
        Value, Result.Names,
        Style.SymbolAddresses ? Decoration::VerboseCell : Decoration::Cell));
    if (padded())
      return Text;
    Text.erase(0,
               Value.Form == ValueForm::Task ? Text.find_first_not_of(' ') : 0);
    return withoutSeparator(Text, Style.Separator);
  }

  bool namedOnceAbove(size_t Key) {
    const char *Label = soleNameLabel(*Plan.Keys[Key], Plan.Options.Filters);
    if (!Label || Counts.Rows.empty())
      return false;
    const uint32_t First = Counts.Rows.front().Values[Key];
    if (llvm::any_of(Counts.Rows, [&](const Row &Line) {
          return Line.Values[Key] != First;
        }))
      return false;
    SoleNames += std::string("# ") + Label + ": " +
                 terminalSafe(formatValue(Result.Values[Key][First],
                                          Result.Names, Decoration::Frame)) +
                 '\n';
    return true;
  }

  /// As in perf, a field is a column only for the events that have it.
  bool isOfOtherEvents(size_t Key) const {
    return Plan.Keys[Key]->isField() && !Counts.Rows.empty() &&
           llvm::all_of(Counts.Rows, [&](const Row &Line) {
             return Result.Values[Key][Line.Values[Key]].Form ==
                    ValueForm::Absent;
           });
  }

  Column measureColumn(const Measure &Amount) const {
    const bool IsSelf = Plan.Children && Amount.Name == "overhead";
    size_t Width = std::max(Amount.IsShare ? ShareWidth : CountWidth,
                            Amount.Heading.size());
    if (!Amount.IsShare)
      for (const Row &Line : Counts.Rows)
        for (const RowCost &Cost : Line.Costs)
          Width = std::max(Width, std::to_string(Amount.Read(Cost)).size() + 1);
    return {&Amount, 0, std::string(IsSelf ? "Self" : Amount.Heading),
            Width * Counts.Events.size()};
  }

  void chooseColumns() {
    const bool SomeKeyStays = llvm::any_of(Plan.Keys, [&](const KeyPtr &Key) {
      return !soleNameLabel(*Key, Plan.Options.Filters);
    });
    for (const Field &Shown : Plan.Columns) {
      if (Shown.Amount) {
        Columns.push_back(measureColumn(*Shown.Amount));
        continue;
      }
      const size_t Key = Plan.keyIndex(Shown.Key);
      if (isOfOtherEvents(Key) || (SomeKeyStays && namedOnceAbove(Key)))
        continue;
      const std::string Heading = terminalSafe(Shown.Key->Heading);
      Columns.push_back({nullptr, Key, Heading,
                         std::max(Widest[Key], displayWidth(Heading))});
    }
  }

  void chooseHierarchyColumns() {
    for (const Field &Shown : Plan.Columns)
      if (Shown.Amount)
        Columns.push_back(measureColumn(*Shown.Amount));
    if (Plan.Keys.empty())
      return;
    Column Levels{nullptr, 0, "", 0};
    for (size_t Key = 0; Key < Plan.Keys.size(); ++Key) {
      Levels.Heading.append(Key == 0 ? "" : " / ")
          .append(
              terminalSafe(llvm::StringRef(Plan.Keys[Key]->Heading).ltrim()));
      Levels.Width = std::max({Levels.Width, Levels.Heading.size(),
                               Widest[Key] + Key * LevelIndent});
    }
    Columns.push_back(Levels);
  }

  void fitColumns() {
    for (const auto [Shown, Width] : llvm::zip(Columns, Style.ColumnWidths))
      if (Width != 0) {
        Shown.Width = Width;
        Shown.IsFixed = true;
      }
    if (Style.LineWidth == 0 || !padded())
      return;

    constexpr size_t NarrowestKey = 8;
    size_t Room = Style.LineWidth;
    std::vector<size_t> Widths;
    for (const Column &Shown : Columns)
      if (Shown.canShrink())
        Widths.push_back(Shown.Width);
      else
        Room -= std::min(Room, ColumnGap + Shown.Width);
    narrowColumns(Widths, Room, NarrowestKey);
    auto Narrowed = Widths.begin();
    for (Column &Shown : Columns)
      if (Shown.canShrink())
        Shown.Width = *Narrowed++;
  }

  void writeSummary(const Profile &Data) {
    uint64_t Samples = 0;
    std::string Periods;
    for (const Weight &Total : Counts.Totals) {
      Samples += Total.Samples;
      Periods += (Periods.empty() ? "" : ", ") + std::to_string(Total.Period);
    }
    Out << SoleNames << "# Samples: " << roundedCount(Samples) << " of "
        << eventTitle(Data, Counts);
    if (!Style.TimeSlices.empty())
      Out << " (time slices: " << terminalSafe(Style.TimeSlices) << ')';
    const std::string &By = Data.Events[Counts.Events.front()].WeighedBy;
    Out << (By.empty() ? "\n# Event count (approx.): "
                       : "\n# Total " + terminalSafe(By) + " : ")
        << Periods << "\n";
    if (const Event &First = Data.Events[Counts.Events.front()];
        First.Measured != TimeMeasure::None)
      Out << "# Measure: " << nameOf(First.Measured) << ", "
          << secondsText(Counts.Totals.front().Period) << " in all\n";
    Out << "#\n";
  }

  void writeHeadings() {
    std::string Headings, Rule;
    for (const Column &Shown : Columns) {
      if (!padded()) {
        Headings.append(Headings.empty() ? "" : Style.Separator)
            .append(llvm::StringRef(Shown.Heading).ltrim());
        continue;
      }
      const std::string_view Text = cutToWidth(Shown.Heading, Shown.Width);
      const size_t Spare = Shown.Width - displayWidth(Text);
      Headings.append(Shown.Amount ? Spare : 0, ' ')
          .append(Text)
          .append(Shown.Amount ? ColumnGap : Spare + ColumnGap, ' ');
      Rule.append(Shown.Width, '.').append(ColumnGap, ' ');
    }
    Out << "# " << llvm::StringRef(Headings).rtrim(' ') << '\n';
    if (padded())
      Out << "# " << llvm::StringRef(Rule).rtrim() << "\n#\n";
  }

  void writeMeasure(const Column &Shown, const Row &Line) {
    const size_t Width = padded() ? Shown.Width / Line.Costs.size() : 0;
    for (size_t Member = 0; Member < Line.Costs.size(); ++Member) {
      const uint64_t Amount = Shown.Amount->Read(Line.Costs[Member]);
      const uint64_t Total = Counts.Totals[Member].Period;
      const bool IsShare = Shown.Amount->IsShare;
      const std::string Text =
          IsShare ? percentText(Amount, Total) : std::to_string(Amount);
      Out.indent(Width > Text.size() ? Width - Text.size() : Member != 0);
      Out << painted(Text, heatColor(percent(Amount, Total)),
                     IsShare && Style.Color);
    }
  }

  void writeCell(const Column &Shown, std::string_view Text, size_t Indent) {
    const size_t Width = Shown.Width - std::min(Indent, Shown.Width);
    std::string Elided;
    if (Shown.IsFixed)
      Text = cutToWidth(Text, Width);
    else if (Style.LineWidth != 0 && padded())
      Text = Elided = elide(Text, Width);
    Out << Text;
    if (padded() && &Shown != &Columns.back())
      Out.indent(Width - displayWidth(Text));
  }

  void writeRows(const RowList &List, size_t Level) {
    for (const Row &Line : List.Rows) {
      Out.indent(Level * LevelIndent);
      for (const Column &Shown : Columns) {
        if (padded())
          Out.indent(ColumnGap);
        else if (&Shown != &Columns.front())
          Out << Style.Separator;
        const size_t Key = Plan.Options.Hierarchy ? Level : Shown.Key;
        if (Shown.Amount)
          writeMeasure(Shown, Line);
        else
          writeCell(Shown, Cells[Key][Line.Values[Key]], Level * LevelIndent);
      }
      Out << '\n';
      if (Line.Calls)
        Graphs.write(Line, Counts.Totals.front().Period);
      if (Line.Below)
        writeRows(*Line.Below, Level + 1);
    }
    if (List.Omitted.Rows != 0)
      writeTail(List.Omitted, Level);
  }

  void writeTail(const Tail &Omitted, size_t Level) {
    Out.indent(Level * LevelIndent)
        << printed("%9.2f%%",
                   percent(Omitted.Period, Counts.Totals.front().Period))
        << (Plan.Children ? "  (self) in " : "  in ") << Omitted.Rows
        << " more rows; --percent-limit 0 shows them\n";
  }

  llvm::raw_ostream &Out;
  const Report &Result;
  const ReportPlan &Plan;
  const Histogram &Counts;
  const TextStyle &Style;
  CallGraphWriter Graphs;

  /// For each key, the text of the values that are printed, and their width.
  std::vector<std::vector<std::string>> Cells;
  std::vector<size_t> Widest;
  std::vector<Column> Columns;
  std::string SoleNames;
};

} // namespace

void writeText(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data,
               const TextStyle &Style) {
  uint64_t Lost = 0;
  for (const Event &Counted : Data.Events)
    Lost += Counted.LostSamples;
  if (Style.Headings)
    Out << "# Total Lost Samples: " << Lost << "\n#\n";
  for (const Histogram &Counts : Rows.Histograms)
    HistogramWriter(Out, Rows, Counts, Style).write(Data);
}

} // namespace llperf
