#include "Diff/Render.h"

#include "Export/Common.h"
#include "Report/Fit.h"
#include "Report/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace llperf {
namespace {

using Cells = std::vector<std::string>;
using Escape = std::string (*)(std::string_view);

/// The columns before the keys'. All but the last hold numbers.
constexpr std::array<std::string_view, 6> Measures{
    "Baseline", "Candidate", "Change", "Low", "High", "Verdict"};
constexpr size_t VerdictColumn = Measures.size() - 1;

const char *wordFor(Verdict Outcome) {
  return std::array{"slower", "faster", "same"}[static_cast<size_t>(Outcome)];
}

std::string counted(uint64_t Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

std::string costText(double Cost, const Comparison &Diff) {
  if (Diff.Settings.Shares)
    return printed("%.2f%%", Cost);
  // The same unit all down a column, chosen by the total.
  const double Largest = std::max(Diff.Total.Baseline, Diff.Total.Candidate);
  if (llvm::StringRef(periodUnit({.Name = Diff.Event})) == "nanoseconds")
    return Largest >= 1e10 ? printed("%.2f s", Cost / 1e9)
                           : printed("%.2f ms", Cost / 1e6);
  if (Largest >= 1e10)
    return printed("%.2f G", Cost / 1e9);
  return Largest >= 1e7 ? printed("%.2f M", Cost / 1e6) : printed("%.1f", Cost);
}

std::string changeText(double Change, const char *Unbounded) {
  return std::isinf(Change) ? Unbounded : printed("%+.1f%%", Change);
}

Cells headings(const Comparison &Diff) {
  Cells Line(Measures.begin(), Measures.end());
  for (const KeyPtr &Key : Diff.Keys)
    Line.emplace_back(Key->Name == "pid" || Key->Name == "tgid" ? "Command"
                                                                : Key->Heading);
  return Line;
}

Cells measured(const Estimate &Result, const Comparison &Diff) {
  return {costText(Result.Baseline, Diff),  costText(Result.Candidate, Diff),
          changeText(Result.Change, "new"), changeText(Result.Low, "+inf"),
          changeText(Result.High, "+inf"),  wordFor(Result.Outcome)};
}

Cells totalCells(const Comparison &Diff) {
  Cells Line = measured(Diff.Total, Diff);
  Line.emplace_back("[total]");
  Line.resize(Measures.size() + Diff.Keys.size());
  return Line;
}

Cells rowCells(const ComparedRow &Row, const Comparison &Diff, Escape Name) {
  Cells Line = measured(Row.Result, Diff);
  for (const std::string &Cell : Row.Cells)
    Line.push_back(Name(Cell));
  return Line;
}

std::string thresholdText(const Comparison &Diff) {
  const double Threshold = Diff.Settings.Threshold;
  return Threshold == 0 ? "" : printed(" by more than %g%%", Threshold);
}

std::string conclusion(const Comparison &Diff) {
  std::string Text;
  for (const Verdict Outcome : {Verdict::Slower, Verdict::Faster})
    if (const std::string Part = describeOutcome(Diff, Outcome); !Part.empty())
      Text += (Text.empty() ? "" : " ") + Part + ".";
  return Text.empty()
             ? "Nothing is shown to have changed" + thresholdText(Diff) + "."
             : Text;
}

/// What was compared and how, a sentence or two in each.
std::vector<std::string> notes(const Comparison &Diff, Escape Name) {
  const auto SideText = [](const ComparedSide &Of) {
    return counted(Of.Paths.size(), "run") + ", " +
           counted(Of.Samples, "sample");
  };
  std::vector<std::string> Notes{
      (Diff.Settings.Shares ? "Share of " + Name(Diff.Event)
                            : "Cost per run in " + Name(Diff.Event)) +
          (Diff.Children ? ", with callees" : "") +
          ". Baseline: " + SideText(Diff.Baseline) +
          ". Candidate: " + SideText(Diff.Candidate) + ".",
      "With " + unrounded(Diff.Settings.Confidence) +
          "% confidence, every change lies between its Low and High."};
  if (Diff.coversOnlySampling())
    Notes.emplace_back("With one run a side, that covers sampling error only, "
                       "not the noise between runs.");
  else if (Diff.Baseline.Paths.size() == 1 || Diff.Candidate.Paths.size() == 1)
    Notes.emplace_back(
        "The side with one run is taken to be as noisy as the other.");
  for (const auto &[Old, New] : Diff.Renamed)
    Notes.push_back(Name(Old) + " is compared as " + Name(New) + ".");
  if (Diff.UntestedRows != 0)
    Notes.push_back("Not tested: " + counted(Diff.UntestedRows, "row") +
                    printed(" under %g%% on both sides (--percent-limit).",
                            Diff.Settings.PercentLimit));
  return Notes;
}

/// Narrows the widest of the keys' columns until a line fits.
std::vector<size_t> columnWidths(const std::vector<Cells> &Lines,
                                 size_t LineWidth) {
  constexpr size_t Narrowest = 12, Gap = 2;
  std::vector<size_t> Widths(Lines.front().size());
  for (const Cells &Line : Lines)
    for (size_t I = 0; I < Line.size(); ++I)
      Widths[I] = std::max(Widths[I], displayWidth(Line[I]));
  size_t Needed = 0;
  for (const size_t Width : Widths)
    Needed += Gap + Width;
  for (; LineWidth != 0 && Needed > LineWidth; --Needed) {
    size_t &Widest =
        *std::max_element(Widths.begin() + Measures.size(), Widths.end());
    if (Widest <= Narrowest)
      break;
    --Widest;
  }
  return Widths;
}

std::string colored(const std::string &Word) {
  if (Word == wordFor(Verdict::Slower))
    return "\033[31m" + Word + "\033[0m";
  return Word == wordFor(Verdict::Faster) ? "\033[32m" + Word + "\033[0m"
                                          : Word;
}

std::string alignedLine(const Cells &Line, const std::vector<size_t> &Widths,
                        bool Color) {
  std::string Text;
  for (size_t I = 0; I < Line.size(); ++I) {
    const std::string Cell = elide(Line[I], Widths[I]);
    const std::string Padding(
        Widths[I] - std::min(Widths[I], displayWidth(Cell)), ' ');
    Text += "  ";
    if (I < VerdictColumn)
      Text.append(Padding).append(Cell);
    else
      Text.append(Color && I == VerdictColumn ? colored(Cell) : Cell)
          .append(Padding);
  }
  return llvm::StringRef(Text).rtrim(' ').str();
}

/// A code span, in which no markup, link or mention takes effect.
std::string markdownCode(std::string_view Name) {
  if (Name.empty())
    return "";
  std::string Text;
  for (const char Letter : terminalSafe(Name)) {
    // Before a bar, one of the name's own backslashes would undo the escape.
    if (Letter == '|' && Text.ends_with('\\'))
      Text += "x5c";
    Text += Letter == '|' ? "\\|" : std::string(1, Letter);
  }
  std::string Fence = "`";
  while (Text.find(Fence) != std::string::npos)
    Fence += '`';
  const char *Padding = Fence.size() > 1 ? " " : "";
  return Fence + Padding + Text + Padding + Fence;
}

void writeMarkdownRow(llvm::raw_ostream &Out, Cells Line) {
  if (Line[VerdictColumn] == wordFor(Verdict::Slower))
    Line[VerdictColumn] = "**" + Line[VerdictColumn] + "**";
  Out << "| " << llvm::join(Line, " | ") << " |\n";
}

void writeMarkdownHead(llvm::raw_ostream &Out, const Comparison &Diff) {
  const Cells Headings = headings(Diff);
  writeMarkdownRow(Out, Headings);
  for (size_t I = 0; I < Headings.size(); ++I)
    Out << (I < VerdictColumn ? "|--:" : "|---");
  Out << "|\n";
}

std::string jsonNumber(double Number) {
  return std::isfinite(Number) ? unrounded(Number) : "null";
}

void writeJsonEstimate(llvm::raw_ostream &Out, const Estimate &Result) {
  Out << "\"baseline\": " << jsonNumber(Result.Baseline)
      << ", \"candidate\": " << jsonNumber(Result.Candidate)
      << ", \"change\": " << jsonNumber(Result.Change)
      << ", \"low\": " << jsonNumber(Result.Low)
      << ", \"high\": " << jsonNumber(Result.High) << ", \"verdict\": \""
      << wordFor(Result.Outcome) << '"';
}

std::string jsonList(const std::vector<std::string> &Texts) {
  return "[" + llvm::join(llvm::map_range(Texts, jsonString), ", ") + "]";
}

} // namespace

std::string describeOutcome(const Comparison &Diff, Verdict Outcome) {
  const size_t Rows = Diff.count(Outcome);
  const bool Total = Diff.Total.Outcome == Outcome;
  if (Rows == 0 && !Total)
    return "";
  return std::string(Total ? "The total" : "") +
         (Total && Rows != 0 ? " and " : "") +
         (Rows != 0 ? counted(Rows, "row") : "") +
         (Rows + Total == 1 ? " is " : " are ") + wordFor(Outcome) +
         thresholdText(Diff);
}

void writeDiffText(llvm::raw_ostream &Out, const Comparison &Diff,
                   const TextStyle &Style) {
  std::vector<Cells> Lines{headings(Diff), totalCells(Diff)};
  for (const ComparedRow &Row : Diff.Rows)
    Lines.push_back(rowCells(Row, Diff, terminalSafe));
  const std::vector<size_t> Widths = columnWidths(Lines, Style.LineWidth);

  if (Style.Headings) {
    for (const std::string &Note : notes(Diff, terminalSafe))
      Out << "# " << Note << '\n';
    Out << "#\n#" << alignedLine(Lines.front(), Widths, false).substr(1)
        << '\n';
  }
  for (const Cells &Line : llvm::drop_begin(Lines))
    Out << alignedLine(Line, Widths, Style.Color) << '\n';
  if (Style.Headings)
    Out << "#\n# " << conclusion(Diff) << '\n';
}

void writeDiffMarkdown(llvm::raw_ostream &Out, const Comparison &Diff) {
  const std::span<const ComparedRow> Rows = Diff.Rows;
  const size_t Same = Diff.count(Verdict::Same);
  Out << "**" << conclusion(Diff) << "**\n\n";
  writeMarkdownHead(Out, Diff);
  writeMarkdownRow(Out, totalCells(Diff));
  for (const ComparedRow &Row : Rows.first(Rows.size() - Same))
    writeMarkdownRow(Out, rowCells(Row, Diff, markdownCode));
  if (Same != 0) {
    Out << "\n<details><summary>" << counted(Same, "other row")
        << "</summary>\n\n";
    writeMarkdownHead(Out, Diff);
    for (const ComparedRow &Row : Rows.last(Same))
      writeMarkdownRow(Out, rowCells(Row, Diff, markdownCode));
    Out << "\n</details>\n";
  }
  Out << '\n' << llvm::join(notes(Diff, markdownCode), "\n") << '\n';
}

void writeDiffJson(llvm::raw_ostream &Out, const Comparison &Diff) {
  const DiffSettings &Settings = Diff.Settings;
  Out << "{\"event\": " << jsonString(Diff.Event) << ", \"unit\": \""
      << (Settings.Shares ? "percent" : "period")
      << "\", \"children\": " << (Diff.Children ? "true" : "false")
      << ",\n \"confidence\": " << unrounded(Settings.Confidence)
      << ", \"threshold\": " << unrounded(Settings.Threshold)
      << ", \"sampling_error_only\": "
      << (Diff.coversOnlySampling() ? "true" : "false")
      << ", \"untested_rows\": " << Diff.UntestedRows
      << ",\n \"baseline_runs\": " << jsonList(Diff.Baseline.Paths)
      << ",\n \"candidate_runs\": " << jsonList(Diff.Candidate.Paths)
      << ",\n \"renamed\": {";
  llvm::ListSeparator Comma;
  for (const auto &[Old, New] : Diff.Renamed)
    Out << Comma << jsonString(Old) << ": " << jsonString(New);
  Out << "},\n \"total\": {";
  writeJsonEstimate(Out, Diff.Total);
  Out << "},\n \"rows\": [";
  for (const ComparedRow &Row : Diff.Rows) {
    Out << (&Row == Diff.Rows.data() ? "\n  {" : ",\n  {");
    for (const auto [Key, Cell] : llvm::zip(Diff.Keys, Row.Cells))
      Out << '"' << Key->Name << "\": " << jsonString(Cell) << ", ";
    writeJsonEstimate(Out, Row.Result);
    Out << '}';
  }
  Out << "]}\n";
}

} // namespace llperf
