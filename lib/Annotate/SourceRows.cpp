// The view of a function's source lines.
#include "Annotate/Rows.h"

namespace llperf {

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
      if (heatOf(Inner) >= Threshold)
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
    if (Number != 0 || heatOf(Which) > 0)
      Numbered.emplace_back(Number, Which);
  }
  std::vector<bool> IsHot;
  IsHot.reserve(Numbered.size());
  for (const auto &[Number, Which] : Numbered)
    IsHot.push_back(Which && heatOf(Which) >= Threshold);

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
      Rows.back().Tag = "loop: " + shareOf(Cycle->Spent);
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
    Hottest = std::max(Hottest, heatOf(Which));
  std::vector<CostRow> Rows;
  while (!Own.empty()) {
    const SourceId File = Function.Lines[Own.front()].File;
    const auto IsInFile = [&](SourceLineId Which) {
      return Function.Lines[Which].File == File;
    };
    const size_t Count = llvm::find_if_not(Own, IsInFile) - Own.begin();
    if (File)
      Rows.push_back(heading(pathOf(File) + ":"));
    addFile(Own.first(Count), threshold(Hottest), Rows);
    Own = Own.subspan(Count);
  }
  return Rows;
}

} // namespace llperf
