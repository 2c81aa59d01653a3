// The views of a function's instructions, with and without source.
#include "Annotate/Rows.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

namespace llperf {

/// With the operands in a column of their own.
static std::string tabulated(const std::string &Instruction) {
  constexpr size_t MnemonicWidth = 7;
  const size_t End = Instruction.find(' ');
  std::string Text = terminalSafe(Instruction);
  if (End < MnemonicWidth && !Instruction.starts_with('('))
    Text.insert(End, MnemonicWidth - End, ' ');
  return Text;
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
  CostRow Shown{Look::Instruction, Row.Spent,
                hexText(Row.Address.Value).substr(2), tabulated(Row.Text)};
  Shown.Code = &Row;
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
      Rows.push_back(heading("loop: " + shareOf(Cycle->Spent) + " in " +
                             counted(Cycle->Instructions, "instruction")));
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
      Rows.push_back(heading((Function.IsInlined ? "in " : "") +
                             terminalSafe(Code.Name) + ": " + shareOf(Spent)));
    }
    addListing(Code, threshold(Hottest), WithSource, Rows, Jumps);
  }
  for (const auto &[Row, Margin] :
       llvm::zip(Rows, drawArrows(Rows.size(), Jumps)))
    Row.Margin = Margin;
  return Rows;
}

} // namespace llperf
