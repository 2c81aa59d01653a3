#include "Annotate/Rows.h"

#include "Report/Fit.h"
#include "Report/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace llperf {
namespace {

using Look = CostRow::Style;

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
    Rows.push_back({Look::Remark, Spent, "", "... " + counted(Count, Noun)});
    *this = Fold(Noun, Spent.size());
    return true;
  }

private:
  const char *Noun;
  Costs Spent;
  size_t Count = 0;
};

/// With the operands in a column of their own.
std::string tabulated(const std::string &Instruction) {
  constexpr size_t MnemonicWidth = 7;
  const size_t End = Instruction.find(' ');
  std::string Text = terminalSafe(Instruction);
  if (End < MnemonicWidth && !Instruction.starts_with('('))
    Text.insert(End, MnemonicWidth - End, ' ');
  return Text;
}

/// A name too wide for a tag loses its template arguments, then its scopes.
std::string briefName(const std::string &Name, size_t Width) {
  std::string Bare = Name.size() > Width ? keepTemplateLevels(Name, 0) : Name;
  for (size_t At = 0; (At = Bare.find("<...>", At)) != std::string::npos;)
    Bare.erase(At, 5);
  return elide(withFewerScopes(Bare, Width), Width);
}

} // namespace

std::string counted(uint64_t Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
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
    llvm::stable_sort(Lines, [&](SourceLineId A, SourceLineId B) {
      return Order(A) < Order(B);
    });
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
    llvm::stable_sort(Lines, [&](SourceLineId A, SourceLineId B) {
      return Heat(A) > Heat(B);
    });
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

std::string RowMaker::shareOf(const Loop &Cycle) const {
  return printed("%.2f%%", Table.heat(Cycle.Spent));
}

void RowMaker::addInlined(SourceLineId Caller, size_t Indent, double Threshold,
                          std::vector<CostRow> &Rows) {
  std::vector<std::pair<SourceLineId, size_t>> Waiting{{Caller, 0}};
  while (!Waiting.empty()) {
    const auto [Which, Depth] = Waiting.back();
    Waiting.pop_back();
    if (Depth != 0) {
      Rows.push_back(
          lineRow(Function.Lines[Which], Depth, Function.Lines[Which].Spent));
      Rows.back().Text.insert(0, Indent, ' ');
    }
    for (const SourceLineId Inner : llvm::reverse(Inlined[Which]))
      if (Table.heat(Function.Lines[Inner].Spent) >= Threshold)
        Waiting.emplace_back(Inner, Depth + 1);
  }
}

/// Lines are the function's own in one file, in order.
void RowMaker::addFile(std::span<const SourceLineId> Lines, double Threshold,
                       std::vector<CostRow> &Rows) {
  constexpr size_t DeepestIndent = 8;
  const SourceId File = Function.Lines[Lines.front()].File;
  // The lines between those with code are there too, if their text is.
  std::vector<std::pair<uint32_t, SourceLineId>> Numbered;
  for (const SourceLineId Which : Lines) {
    const uint32_t Number = Function.Lines[Which].Line;
    while (!Numbered.empty() && Numbered.back().first != 0 &&
           Numbered.back().first + uint64_t(1) <
               std::min<size_t>(Number, linesOf(File).size() + 1))
      Numbered.emplace_back(Numbered.back().first + 1, SourceLineId());
    if (Number != 0 || Table.heat(Function.Lines[Which].Spent) > 0)
      Numbered.emplace_back(Number, Which);
  }
  std::vector<bool> IsHot;
  IsHot.reserve(Numbered.size());
  for (const auto &[Number, Which] : Numbered)
    IsHot.push_back(Which &&
                    Table.heat(Function.Lines[Which].Spent) >= Threshold);

  std::map<SourceLineId, const Loop *> Loops;
  for (const Listing &Code : Function.Listings)
    for (const Loop &Cycle : Code.Loops) {
      const Loop *&Known =
          Loops[Function.outermost(Code.Instructions[Cycle.Tail].Line)];
      if (Table.heat(Cycle.Spent) >=
          (Known ? Table.heat(Known->Spent) : Threshold))
        Known = &Cycle;
    }

  const Costs Nothing(Function.Spent.size());
  Fold Hidden("line", Nothing.size());
  for (const auto &[Entry, IsShown] : llvm::zip(Numbered, unfolded(IsHot))) {
    const auto [Number, Which] = Entry;
    const Costs &Spent = Which ? Function.Lines[Which].Spent : Nothing;
    if (!IsShown) {
      Hidden.add(Spent);
      continue;
    }
    Hidden.flush(Rows);
    const std::string Text = Number == 0 ? "(no line)" : textAt(File, Number);
    Rows.push_back({Look::OwnSource, Spent,
                    Number == 0 ? "" : std::to_string(Number), Text});
    if (const Loop *Cycle = Loops[Which])
      Rows.back().Tag = "loop: " + shareOf(*Cycle);
    if (Which)
      addInlined(Which,
                 std::min(Text.find_first_not_of(' '),
                          Text.empty() ? 0 : DeepestIndent),
                 Threshold, Rows);
  }
  Hidden.flush(Rows);
}

std::vector<CostRow> RowMaker::source() {
  std::span<const SourceLineId> Own = Inlined[{}];
  double Hottest = 0;
  for (const SourceLineId Which : Own)
    Hottest = std::max(Hottest, Table.heat(Function.Lines[Which].Spent));
  std::vector<CostRow> Rows;
  while (!Own.empty()) {
    const SourceId File = Function.Lines[Own.front()].File;
    const size_t Count =
        llvm::find_if(Own,
                      [&](SourceLineId Which) {
                        return Function.Lines[Which].File != File;
                      }) -
        Own.begin();
    if (File)
      Rows.push_back({Look::Heading, {}, "", pathOf(File) + ":"});
    addFile(Own.first(Count), threshold(Hottest), Rows);
    Own = Own.subspan(Count);
  }
  return Rows;
}

std::vector<bool> RowMaker::shownIn(const Listing &Code,
                                    double Threshold) const {
  // A short loop that matters is read whole.
  constexpr size_t ShortLoop = 48;
  constexpr double HotLoop = 10;
  std::vector<bool> IsHot;
  IsHot.reserve(Code.Instructions.size());
  uint64_t MostTaken = 0;
  for (const Instruction &Row : Code.Instructions)
    MostTaken = std::max(MostTaken, Row.Taken);
  for (const Instruction &Row : Code.Instructions)
    IsHot.push_back(Table.heat(Row.Spent) >= Threshold ||
                    percent(Row.Taken, MostTaken) >= HotLoop);
  for (const Loop &Cycle : Code.Loops)
    if (Table.heat(Cycle.Spent) >= HotLoop)
      for (size_t I = Cycle.Head;
           I <= (Cycle.Tail - Cycle.Head < ShortLoop ? Cycle.Tail : Cycle.Head);
           ++I)
        IsHot[I] = true;
  return unfolded(IsHot);
}

CostRow RowMaker::instructionRow(const Instruction &Row) const {
  CostRow Shown{Look::Instruction, Row.Spent, hexText(Row.Address).substr(2),
                tabulated(Row.Text)};
  if (const SourceLine &Line = Function.Lines[Row.Line];
      Style.PrintLines && Line.File && Table.heat(Row.Spent) > 0) {
    Shown.Tag = placeOf(Line);
    Shown.Function = functionOf(Line);
  }
  if (Row.Taken != 0)
    Shown.Tag += (Shown.Tag.empty() ? "taken " : "  taken ") +
                 std::to_string(Row.Taken) + ", " +
                 percentText(Row.Mispredicted, Row.Taken) + " mispredicted";
  return Shown;
}

/// The function's own line and the innermost, as far as they differ from
/// Before.
void RowMaker::addSourceOf(const Instruction &Row, SourceLineId Before,
                           std::vector<CostRow> &Rows) {
  const SourceLineId Own = Function.outermost(Row.Line);
  if (Row.Line == Before || (!Before && !Function.Lines[Own].File))
    return;
  const auto Place = [&](SourceLineId Which) {
    return std::pair(Function.Lines[Which].File, Function.Lines[Which].Line);
  };
  if (!Before || Own != Function.outermost(Before) || Own == Row.Line)
    Rows.push_back(lineRow(Function.Lines[Own], 0, {}));
  else if (Place(Before) == Place(Row.Line))
    return;
  if (Own != Row.Line)
    Rows.push_back(lineRow(Function.Lines[Row.Line], 1, {}));
}

void RowMaker::addListing(const Listing &Code, double Threshold,
                          bool WithSource, std::vector<CostRow> &Rows,
                          std::vector<Jump> &Jumps) {
  const std::vector<Instruction> &All = Code.Instructions;
  const std::vector<bool> Shown = shownIn(Code, Threshold);
  std::vector<size_t> RowOf(All.size());
  Fold Hidden("instruction", Function.Spent.size());
  auto Cycle = Code.Loops.begin();
  SourceLineId Before;
  for (size_t I = 0; I < All.size(); ++I) {
    if (!Shown[I]) {
      Hidden.add(All[I].Spent);
      continue;
    }
    if (Hidden.flush(Rows))
      Before = {};
    else if (I > 0 && All[I - 1].Size != 0 &&
             All[I].Address > All[I - 1].Address + All[I - 1].Size)
      Rows.push_back({Look::Remark, {}, "", "... other code"});
    while (Cycle != Code.Loops.end() && Cycle->Head < I)
      ++Cycle;
    if (Cycle != Code.Loops.end() && Cycle->Head == I &&
        Table.heat(Cycle->Spent) >= Threshold)
      Rows.push_back({Look::Heading,
                      {},
                      "",
                      "loop: " + shareOf(*Cycle) + " in " +
                          counted(Cycle->Instructions, "instruction")});
    if (WithSource)
      addSourceOf(All[I], std::exchange(Before, All[I].Line), Rows);
    RowOf[I] = Rows.size();
    Rows.push_back(instructionRow(All[I]));
    Rows.back().Text.insert(0, WithSource ? "    " : "");
  }
  Hidden.flush(Rows);

  for (size_t I = 0; I < All.size(); ++I) {
    const std::optional<LinkAddress> &Target = All[I].Target;
    const std::optional<size_t> To =
        Shown[I] && Target ? Code.find(*Target) : std::nullopt;
    if (Target && To)
      Jumps.push_back(Shown[*To]
                          ? Jump{RowOf[I], RowOf[*To]}
                          : Jump{RowOf[I], *To < I ? 0 : SIZE_MAX, true});
  }
}

std::vector<CostRow> RowMaker::instructions(bool WithSource) {
  double Hottest = 0;
  for (const Listing &Code : Function.Listings)
    for (const Instruction &Row : Code.Instructions)
      Hottest = std::max(Hottest, Table.heat(Row.Spent));
  std::vector<CostRow> Rows;
  std::vector<Jump> Jumps;
  for (const Listing &Code : Function.Listings) {
    if (Function.IsInlined || Function.Listings.size() > 1) {
      Costs Spent(Function.Spent.size());
      for (const Instruction &Row : Code.Instructions)
        addSelf(Spent, Row.Spent);
      Rows.push_back({Look::Heading,
                      {},
                      "",
                      (Function.IsInlined ? "in " : "") +
                          terminalSafe(Code.Name) + ": " +
                          printed("%.2f%%", Table.heat(Spent))});
    }
    addListing(Code, threshold(Hottest), WithSource, Rows, Jumps);
  }
  for (const auto &[Row, Margin] :
       llvm::zip(Rows, drawArrows(Rows.size(), Jumps)))
    Row.Margin = Margin;
  return Rows;
}

} // namespace llperf
