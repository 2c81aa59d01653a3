#include "Annotate/Rows.h"

#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/Support/Path.h"

namespace llperf {

/// A name too wide for a tag loses its template arguments, then its scopes.
static std::string briefName(const std::string &Name, size_t Width) {
  std::string Bare = Name.size() > Width ? keepTemplateLevels(Name, 0) : Name;
  for (size_t At = 0; (At = Bare.find("<...>", At)) != std::string::npos;)
    Bare.erase(At, 5);
  return elide(withFewerScopes(Bare, Width), Width);
}

RowMaker::RowMaker(const Profile &Data, const Annotation &Function,
                   NameStyle Names, const CostTable &Table,
                   const AnnotationStyle &Style)
    : Data(Data), Function(Function), Names(Names), Table(Table), Style(Style) {
  for (size_t I = 0; I < Function.Lines.size(); ++I)
    Inlined[Function.Lines[I].Caller].emplace_back(I);
  const auto Order = [&](SourceLineId Which) {
    const SourceLine &Line = Function.Lines[Which];
    return std::tuple(
        Line.Function ? std::string_view(Data.Strings[Line.Function]) : "",
        Line.File ? std::string_view(Data.Sources[Line.File].Path) : "",
        Line.Line);
  };
  for (auto &[Caller, Lines] : Inlined)
    std::ranges::stable_sort(Lines, {}, Order);
}

/// Lower than asked for where that would fold a whole function.
double RowMaker::threshold(double Hottest) const {
  return std::max(std::min(Style.Full ? 0 : Style.FoldBelow, Hottest / 2),
                  std::numeric_limits<double>::min());
}

std::vector<bool> RowMaker::unfolded(const std::vector<bool> &IsHot) const {
  constexpr size_t WorthFolding = 3;
  const size_t Count = IsHot.size();
  std::vector<bool> Shown(Count, true);
  for (size_t Start = 0, End = 0; Start < Count && !Style.Full; Start = ++End) {
    while (End < Count && !IsHot[End])
      ++End;
    const size_t First = Start == 0 ? 0 : Start + Style.Context;
    const size_t Last =
        End == Count ? End : End - std::min<size_t>(End, Style.Context);
    if (First + WorthFolding <= Last)
      for (size_t I = First; I < Last; ++I)
        Shown[I] = false;
  }
  return Shown;
}

std::span<const std::string_view> RowMaker::linesOf(SourceId File) {
  const auto [Slot, IsNew] = Files.try_emplace(File);
  if (IsNew && File)
    if (const std::optional<std::string> &Text = Data.Sources[File].Text)
      for (std::string_view Rest = withoutByteOrderMark(*Text); !Rest.empty();)
        Slot->second.push_back(takeLine(Rest));
  return Slot->second;
}

std::string RowMaker::textAt(SourceId File, uint32_t Line) {
  constexpr size_t TabWidth = 4, LongestLine = 1000;
  const std::span<const std::string_view> Lines = linesOf(File);
  if (Line == 0 || Line > Lines.size())
    return "";
  std::string Text;
  for (const char Letter :
       llvm::StringRef(Lines[Line - 1]).rtrim().take_front(LongestLine))
    if (Letter == '\t')
      Text.append(TabWidth - (Text.size() % TabWidth), ' ');
    else
      Text += Letter;
  return terminalSafe(Text);
}

std::string RowMaker::pathOf(SourceId File) const {
  const llvm::StringRef Path = Data.Sources[File].Path;
  return terminalSafe(Style.FullPaths ? Path : llvm::sys::path::filename(Path));
}

std::string RowMaker::placeOf(const SourceLine &Line) const {
  return Line.File ? pathOf(Line.File) + ":" + std::to_string(Line.Line)
                   : "(no line)";
}

/// Empty unless it is inlined.
std::string RowMaker::functionOf(const SourceLine &Line) const {
  constexpr size_t LongestName = 32;
  if (!Line.Function)
    return "";
  const std::string Name =
      terminalSafe(demangle(Data.Strings[Line.Function], Names));
  return Names == NameStyle::Short ? briefName(Name, LongestName) : Name;
}

CostRow RowMaker::lineRow(const SourceLine &Line, size_t Depth,
                          const Costs &Spent) {
  const std::string Indent =
      Depth == 0 ? "" : std::string(Depth - 1, ' ') + "↳ ";
  const Look Kind = Depth == 0 ? Look::Source : Look::Remark;
  const std::string Text =
      llvm::StringRef(textAt(Line.File, Line.Line)).ltrim().str();
  if (Text.empty())
    return {Kind, Spent, "",
            Indent + placeOf(Line) + (Line.Function ? "  " : "") +
                functionOf(Line)};
  return {Kind, Spent, "", Indent + Text, placeOf(Line), functionOf(Line)};
}

std::vector<CostRow> RowMaker::hottestLines() {
  constexpr size_t MostOwn = 5, MostInlined = 2;
  constexpr double LeastInlined = 3;
  const auto Hottest = [&](std::vector<SourceLineId> Lines,
                           Costs SourceLine::*Spent, double Least,
                           size_t Most) {
    const auto Heat = [&](SourceLineId Which) {
      return Table.heat(Function.Lines[Which].*Spent);
    };
    std::erase_if(Lines,
                  [&](SourceLineId Which) { return Heat(Which) < Least; });
    std::ranges::stable_sort(Lines, std::greater(), Heat);
    Lines.resize(std::min(Lines.size(), Most));
    return Lines;
  };
  std::vector<CostRow> Rows;
  for (const SourceLineId Own :
       Hottest(Inlined[{}], &SourceLine::Spent, threshold(0), MostOwn)) {
    Rows.push_back(lineRow(Function.Lines[Own], 0, Function.Lines[Own].Spent));
    std::vector<SourceLineId> Within = Inlined[Own];
    for (size_t I = 0; I < Within.size(); ++I)
      llvm::append_range(Within, Inlined[Within[I]]);
    for (const SourceLineId Inner :
         Hottest(Within, &SourceLine::Own, LeastInlined, MostInlined))
      Rows.push_back(
          lineRow(Function.Lines[Inner], 1, Function.Lines[Inner].Own));
  }
  return Rows;
}

std::vector<CostRow> RowMaker::printCode(llvm::raw_ostream &Out) {
  if (showsOnlySource()) {
    std::vector<CostRow> Rows = source();
    Table.print(Out, "Line", "Source", Rows);
    return Rows;
  }
  std::vector<CostRow> Rows =
      instructions(Style.View == CodeView::Mixed && Function.hasLines());
  Table.print(Out, "Address", "Code", Rows);
  return Rows;
}

std::string RowMaker::shareOf(const Costs &Spent) const {
  return printed("%.2f%%", Table.share(Spent));
}

} // namespace llperf
