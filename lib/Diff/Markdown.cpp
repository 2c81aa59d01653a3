#include "Diff/Render.h"
#include "Diff/Wording.h"
#include "Support/Counted.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

using namespace wording;

/// A code span, in which no markup, link or mention takes effect.
static std::string markdownCode(std::string_view Name) {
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

static void writeMarkdownRow(llvm::raw_ostream &Out, Cells Line) {
  if (Line[VerdictColumn] == wordFor(Verdict::Slower))
    Line[VerdictColumn] = "**" + Line[VerdictColumn] + "**";
  Out << "| " << llvm::join(Line, " | ") << " |\n";
}

static void writeMarkdownHead(llvm::raw_ostream &Out, const Comparison &Diff) {
  const Cells Headings = headings(Diff, markdownCode);
  writeMarkdownRow(Out, Headings);
  for (size_t I = 0; I < Headings.size(); ++I)
    Out << (I < VerdictColumn ? "|--:" : "|---");
  Out << "|\n";
}

void writeDiffMarkdown(llvm::raw_ostream &Out, const Comparison &Diff) {
  const std::span<const ComparedRow> Rows = Diff.Rows;
  const size_t Same = Diff.count(Verdict::Same);
  Out << "**" << conclusion(Diff) << "**\n\n";
  for (const std::string &Note : reservations(Diff, markdownCode))
    Out << Note << "\n\n";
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

} // namespace llperf
