#include "Support/Text.h"
#include "Diff/Render.h"
#include "Diff/Wording.h"
#include "Support/Color.h"
#include "Support/Fit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf {

using namespace wording;

using Widths = std::vector<size_t>;

static Widths widthsOf(std::span<const Cells> Lines) {
  Widths Widest(Lines.front().size());
  for (const Cells &Line : Lines)
    for (size_t I = 0; I < Line.size(); ++I)
      Widest[I] = std::max(Widest[I], displayWidth(Line[I]));
  return Widest;
}

static Color verdictColor(const std::string &Word) {
  return Word == wordFor(Verdict::Slower)   ? Color::Red
         : Word == wordFor(Verdict::Faster) ? Color::Green
                                            : Color::Plain;
}

/// As many of the cells as there are widths.
static std::string alignedLine(const Cells &Line,
                               std::span<const size_t> Columns, bool InColor) {
  std::string Text;
  for (size_t I = 0; I < Columns.size(); ++I) {
    const std::string Cell = elide(Line[I], Columns[I]);
    const std::string Padding = padding(Columns[I], Cell);
    Text.append(ColumnGap, ' ');
    if (I < VerdictColumn)
      Text.append(Padding).append(Cell);
    else
      Text += painted(Cell, verdictColor(Cell), InColor && I == VerdictColumn) +
              Padding;
  }
  return llvm::StringRef(Text).rtrim(' ').str();
}

/// The keys' cells, on a line of their own.
static std::string keysLine(const Cells &Line, size_t LineWidth) {
  constexpr size_t Narrowest = 8;
  Widths Columns = widthsOf({&Line, 1});
  narrowColumns(std::span(Columns).subspan(FirstKeyColumn),
                LineWidth + ColumnGap, Narrowest);
  std::string Text;
  for (size_t I = FirstKeyColumn; I < Line.size(); ++I)
    Text.append(elide(Line[I], Columns[I])).append(ColumnGap, ' ');
  return llvm::StringRef(Text).rtrim(' ').str();
}

/// Broken between words, unless LineWidth is zero.
static void writeNote(llvm::raw_ostream &Out, llvm::StringRef Note,
                      size_t LineWidth) {
  std::string Line = "#";
  for (const llvm::StringRef Word : llvm::split(Note, ' ')) {
    if (LineWidth != 0 && Line != "#" &&
        displayWidth(Line) + 1 + displayWidth(Word) > LineWidth)
      Out << std::exchange(Line, "#") << '\n';
    Line.append(" ").append(Word);
  }
  Out << Line << '\n';
}

void writeDiffText(llvm::raw_ostream &Out, const Comparison &Diff,
                   const TextStyle &Style) {
  // A name cut shorter than this is hard to recognise.
  constexpr size_t Readable = 32;
  std::vector<Cells> Lines{headings(Diff, terminalSafe), totalCells(Diff)};
  for (const ComparedRow &Row : Diff.Rows)
    Lines.push_back(rowCells(Row, Diff, terminalSafe));
  Widths Columns = widthsOf(Lines);
  size_t Room = Style.LineWidth;
  for (const size_t Width : std::span(Columns).first(FirstKeyColumn))
    Room -= std::min(Room, ColumnGap + Width);
  const bool KeysGoAbove =
      Style.LineWidth != 0 &&
      !narrowColumns(std::span(Columns).subspan(FirstKeyColumn), Room,
                     Readable);
  if (KeysGoAbove)
    Columns.resize(FirstKeyColumn);

  if (Style.Headings) {
    for (const std::string &Note : notes(Diff, terminalSafe))
      writeNote(Out, Note, Style.LineWidth);
    Out << "#\n";
    if (KeysGoAbove)
      writeNote(Out, keysLine(Lines.front(), Style.LineWidth), Style.LineWidth);
    Out << '#' << alignedLine(Lines.front(), Columns, false).substr(1) << '\n';
  }
  for (const Cells &Line : llvm::drop_begin(Lines)) {
    if (KeysGoAbove)
      Out << keysLine(Line, Style.LineWidth) << '\n';
    Out << alignedLine(Line, Columns, Style.Color) << '\n';
  }
  if (!Style.Headings)
    return;
  writeNote(Out << "#\n", conclusion(Diff), Style.LineWidth);
  for (const std::string &Note : reservations(Diff, terminalSafe))
    writeNote(Out, Note, Style.LineWidth);
}

} // namespace llperf
