// What each view of a function shows, and what it folds away.
#pragma once

#include "Annotate/Output.h"
#include "Support/Counted.h"

namespace llperf {

/// Between the rows of a table.
struct Jump {
  size_t From = 0;
  /// With OffScreen, it only tells up from down.
  size_t To = 0;
  bool OffScreen = false;
};

/// The margin of each row, all equally wide. Jumps back get lanes first, from
/// the outside; a jump that gets none has only an arrowhead at its start.
std::vector<std::string> drawArrows(size_t Rows,
                                    const std::vector<Jump> &Jumps);

/// Stands for a run of rows that are not shown.
class Fold {
public:
  Fold(const char *Noun, size_t Events) : Noun(Noun), Spent(Events) {}

  void add(const Costs &More) {
    addSelf(Spent, More);
    ++Count;
  }
  bool flush(std::vector<CostRow> &Rows) {
    if (Count == 0)
      return false;
    Rows.push_back(
        {CostRow::Style::Remark, Spent, "", "... " + counted(Count, Noun)});
    *this = Fold(Noun, Spent.size());
    return true;
  }

private:
  const char *Noun;
  Costs Spent;
  size_t Count = 0;
};

class RowMaker {
public:
  RowMaker(const Profile &Data, const Annotation &Function, NameStyle Names,
           const CostTable &Table, const AnnotationStyle &Style);

  /// The function's hottest lines, each with the hottest inlined at it.
  std::vector<CostRow> hottestLines();
  std::vector<CostRow> source();
  std::vector<CostRow> instructions(bool WithSource);

  bool showsOnlySource() const {
    return Style.View == CodeView::Source && Function.hasLines();
  }
  /// Prints the table of the style's view, and returns its rows.
  std::vector<CostRow> printCode(llvm::raw_ostream &Out);

private:
  using Look = CostRow::Style;

  static CostRow heading(const std::string &Text) {
    return {Look::Heading, {}, "", Text};
  }
  double heatOf(SourceLineId Line) const {
    return Table.heat(Function.Lines[Line].Spent);
  }
  /// Which rows to show, given which are hot.
  std::vector<bool> unfolded(const std::vector<bool> &IsHot) const;
  double threshold(double Hottest) const;
  std::vector<bool> shownIn(const Listing &Code, double Threshold) const;

  std::span<const std::string_view> linesOf(SourceId File);
  std::string textAt(SourceId File, uint32_t Line);
  std::string pathOf(SourceId File) const;
  std::string placeOf(const SourceLine &Line) const;
  std::string functionOf(const SourceLine &Line) const;
  CostRow lineRow(const SourceLine &Line, size_t Depth, const Costs &Spent);
  CostRow instructionRow(const Instruction &Row) const;
  std::string shareOf(const Costs &Spent) const;

  void addInlined(SourceLineId Caller, size_t Indent, double Threshold,
                  std::vector<CostRow> &Rows);
  void addFile(std::span<const SourceLineId> Lines, double Threshold,
               std::vector<CostRow> &Rows);
  void addSourceOf(const Instruction &Row, SourceLineId Before,
                   std::vector<CostRow> &Rows);
  void addListing(const Listing &Code, double Threshold, bool WithSource,
                  std::vector<CostRow> &Rows, std::vector<Jump> &Jumps);

  const Profile &Data;
  const Annotation &Function;
  NameStyle Names;
  const CostTable &Table;
  const AnnotationStyle &Style;
  /// The lines inlined at each line, and under nothing the function's own: by
  /// function, file and line.
  std::map<SourceLineId, std::vector<SourceLineId>> Inlined;
  std::map<SourceId, std::vector<std::string_view>> Files;
};

} // namespace llperf
