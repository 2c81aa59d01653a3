// perf-hist's rows, each with a call graph that folds.
#include "Browse/Outline.h"
#include "Browse/Page.h"
#include "Support/Fit.h"
#include "Support/Text.h"
#include "View/Spelling.h"

namespace llperf {
namespace {

class RowsPage final : public Page {
public:
  llvm::Error show(const Scene &Next) override;
  void layOut(Extent NewRoom) override;
  Reaction press(const Key &Pressed) override;
  Screen draw() const override;
  Target target() const override;

  std::string hints() const override {
    if (Now.Shown->Stacks)
      return "Enter open  a annotate  b callers  f flame  T time  c self  x "
             "own code";
    return std::string(target().Function ? "Enter annotate  " : "") +
           "T time  / filter  s sort";
  }
  std::string command() const override {
    return Now.command("perf-hist") + spellRows(Now.Chosen.Rows);
  }

private:
  struct Column {
    /// Null for a key.
    const Measure *Amount;
    size_t Key;
    std::string Heading;
    /// Of all its cells, and of those in the first rows.
    size_t Widest = 0, Usual = 0;
    /// Whether all its cells are the same.
    bool IsConstant = false;
    /// Zero while there is no room for it.
    size_t Width = 0;
  };

  const Row &rowAt(uint32_t Index) const {
    return Now.histogram()->Rows[Index];
  }
  GraphOrder order() const {
    return Now.Chosen.Rows.Graph.Order.value_or(
        Now.Shown->Plan.Children ? GraphOrder::Caller : GraphOrder::Callee);
  }
  std::vector<uint32_t> keptRows() const;
  std::string identityOf(uint32_t Index) const;
  void chooseColumns(std::span<const uint32_t> Kept);
  ScreenLine rowLine(const Outline::Entry &Of) const;

  Scene Now;
  Extent Room;
  Outline List;
  std::vector<Column> Columns;
};

std::vector<uint32_t> RowsPage::keptRows() const {
  const ShownReport &Shown = *Now.Shown;
  const std::optional<size_t> Key = Shown.findKey("sym");
  const bool Filters = Key && !Now.symbolPart().empty() &&
                       Shown.Plan.Options.Filters.SymbolPart.empty();
  std::vector<uint32_t> Kept;
  for (uint32_t I = 0; Now.histogram() && I < Now.histogram()->Rows.size(); ++I)
    if (!Filters ||
        Shown.Values[*Key][rowAt(I).Values[*Key]].holds(Now.symbolPart()))
      Kept.push_back(I);
  return Kept;
}

std::string RowsPage::identityOf(uint32_t Index) const {
  std::string Texts;
  for (const auto [Key, Value] : llvm::enumerate(rowAt(Index).Values))
    Texts.append(Now.Shown->Values[Key][Value].Text).push_back('\n');
  return Texts;
}

void RowsPage::chooseColumns(std::span<const uint32_t> Kept) {
  constexpr size_t ShareWidth = 7, FirstRows = 40;
  const ReportPlan &Plan = Now.Shown->Plan;
  Columns.clear();
  for (const Field &Shown : Plan.Columns) {
    Column Added{Shown.Amount, Shown.Key ? Plan.keyIndex(Shown.Key) : 0};
    if (Shown.Key) {
      Added.Heading = terminalSafe(Shown.Key->Heading);
      std::vector<uint8_t> IsSeen(Now.Shown->Values[Added.Key].size());
      Added.Usual = displayWidth(Added.Heading);
      for (const auto [Place, Index] : llvm::enumerate(Kept)) {
        const uint32_t Value = rowAt(Index).Values[Added.Key];
        if (std::exchange(IsSeen[Value], true))
          continue;
        const size_t Width =
            displayWidth(Now.Shown->Values[Added.Key][Value].Text);
        size_t &Most = Place < FirstRows ? Added.Usual : Added.Widest;
        Most = std::max(Most, Width);
      }
      Added.IsConstant = llvm::count(IsSeen, true) == 1;
    } else {
      Added.Heading = Plan.Children && Shown.Amount->Name == "overhead"
                          ? "Self"
                          : Shown.Amount->Heading;
      uint64_t Most = 0;
      for (const uint32_t Index : Kept)
        Most = std::max(Most, Shown.Amount->Read(rowAt(Index).Costs.front()));
      Added.Widest =
          Shown.Amount->IsShare ? ShareWidth : std::to_string(Most).size();
    }
    Added.Widest = std::max(
        {Added.Widest, Added.Usual, Added.Amount ? Added.Heading.size() : 0});
    Columns.push_back(std::move(Added));
  }
}

llvm::Error RowsPage::show(const Scene &Next) {
  // The cursor stays on its row, but goes to the top while a filter is typed.
  const bool Stays = List.current() && (Next.symbolPart().empty() ||
                                        Next.symbolPart() == Now.symbolPart());
  const std::string Before = Stays ? identityOf(List.current()->Row) : "";
  Now = Next;
  const ShownReport &Shown = *Now.Shown;
  const std::vector<uint32_t> Kept = keptRows();
  const bool IsOfFunctions = Shown.findKey("sym") &&
                             Shown.Plan.Options.Graph.Key == GraphKey::Function;
  const auto IsLeaf = [&](uint32_t Index) {
    const RowCost &Cost = rowAt(Index).Costs.front();
    return !Shown.Stacks || (IsOfFunctions && Shown.Plan.Children &&
                             order() == GraphOrder::Caller &&
                             Cost.Total.Samples == Cost.Self.Samples);
  };
  const auto GraphOf = [this, &Shown, IsOfFunctions](uint32_t Index) {
    return CallNode::ofRow(*Shown.Stacks,
                           {uint32_t(Now.Chosen.Table),
                            rowAt(Index).ContextPart, rowAt(Index).CodePart,
                            /*OnlyOwn=*/!Shown.Plan.Children, IsOfFunctions},
                           order());
  };
  List = Outline(Kept, IsLeaf, GraphOf, Kept.empty() ? 0 : Now.leastHeavy());
  chooseColumns(Kept);
  constexpr size_t MostSearched = 2000;
  for (size_t I = 0; Stays && I < std::min(Kept.size(), MostSearched); ++I)
    if (identityOf(Kept[I]) == Before) {
      List.cursor().At = I;
      break;
    }
  return llvm::Error::success();
}

void RowsPage::layOut(Extent NewRoom) {
  constexpr size_t NarrowestKey = 7, LeastForLast = 24;
  Room = NewRoom;
  List.layOut(Room.Height - 1);
  // The cursor and the fold take the first gap, and one cell more.
  size_t Left = Room.Width - 1, Wanted = 0;
  for (Column &Each : Columns) {
    Each.Width = Each.Widest;
    Wanted += ColumnGap + Each.Widest;
  }
  if (Wanted <= Left)
    return;
  // The last key is mostly the function, which needs the room most.
  const size_t MostForOthers = std::max(NarrowestKey, Room.Width * 2 / 9);
  for (const Column &Each : Columns)
    Left -= Each.Amount ? std::min(Left, ColumnGap + Each.Width) : 0;
  const auto Keys = llvm::make_filter_range(
      Columns, [](const Column &Each) { return !Each.Amount; });
  std::vector<Column *> Shown;
  std::vector<size_t> Widths;
  size_t Taken = 0;
  for (auto Each = Keys.begin(); Each != Keys.end(); ++Each) {
    if (std::next(Each) != Keys.end()) {
      Each->Width = std::min(Each->Usual, MostForOthers);
      if (Each->IsConstant ||
          Taken + ColumnGap + Each->Width + LeastForLast > Left)
        Each->Width = 0;
    }
    if (Each->Width == 0)
      continue;
    Taken += ColumnGap + Each->Width;
    Shown.push_back(&*Each);
    Widths.push_back(Each->Width);
  }
  narrowColumns(Widths, Left, NarrowestKey);
  for (const auto &[Each, Width] : llvm::zip(Shown, Widths))
    Each->Width = Width;
}

Reaction RowsPage::press(const Key &Pressed) {
  Key Moved = Pressed;
  if (Pressed == "Click" && Moved.Line-- == 0)
    return {};
  if (target().Function && !List.current()->Frame && List.current()->IsLeaf &&
      (Pressed == "Enter" || List.cursor().isClickedAgain(Moved)))
    return {.Opens = annotationPage(*target().Function)};
  if (Pressed == "v" && Now.Shown->Stacks) {
    const bool WasCaller = order() == GraphOrder::Caller;
    Choices Next = Now.Chosen;
    Next.Rows.Graph.Order = WasCaller ? GraphOrder::Callee : GraphOrder::Caller;
    return {.Chooses = std::move(Next),
            .Says = WasCaller ? "Rows now open to their callers"
                              : "Rows now open to their callees"};
  }
  return {.IsTaken = List.press(Moved)};
}

ScreenLine RowsPage::rowLine(const Outline::Entry &Of) const {
  const Row &Line = rowAt(Of.Row);
  ScreenLine Cells(Outline::foldMark(Of));
  for (const Column &Each : Columns) {
    if (Each.Width == 0)
      continue;
    Cells.add(Cells.width() == 1 ? " " : "  ");
    if (!Each.Amount) {
      const Caption &Value = Now.Shown->Values[Each.Key][Line.Values[Each.Key]];
      Cells.add(ScreenLine(Value.fitted(Each.Width)).fit(Each.Width));
      continue;
    }
    const uint64_t Amount = Each.Amount->Read(Line.Costs.front());
    const std::string Count = std::to_string(Amount);
    Cells.add(Each.Amount->IsShare
                  ? shareCell(Amount, Now.total(), Each.Width)
                  : ScreenLine(padding(Each.Width, Count) + Count));
  }
  return Cells;
}

Screen RowsPage::draw() const {
  ScreenLine Headings(" ");
  for (const Column &Each : Columns)
    if (Each.Width != 0)
      Headings.add("  ").add(
          ScreenLine((Each.Amount ? padding(Each.Width, Each.Heading) : "") +
                         Each.Heading,
                     Color::Bold)
              .fit(Each.Width));
  Screen Lines{Headings};
  for (const Outline::Entry &Next : List.inSight())
    Lines.push_back(listLine(
        Next.Frame
            ? List.frameLine(Next, *Now.Shown, Now.total(), Room.Width - 1)
            : rowLine(Next),
        &Next == List.current(), Room.Width));
  if (!List.current())
    Lines.emplace_back(Now.histogram() ? "   The filters leave nothing to show."
                                       : "   There are no samples to show.");
  return Lines;
}

Target RowsPage::target() const {
  const Outline::Entry *Here = List.current();
  if (!Here)
    return {};
  const ShownReport &Shown = *Now.Shown;
  const Row &Line = rowAt(Here->Row);
  Target Found{.Command = Shown.cell(Line, "comm"),
               .Thread = Shown.cell(Line, "pid"),
               .Process = Shown.cell(Line, "tgid")};
  if (Here->Frame) {
    Found.Function = &Shown.Labels[Here->Frame->label()];
    return Found;
  }
  Found.Object = Shown.cell(Line, "dso");
  for (const char *Name : {"symbol_from", "symoff", "inline", "sym"})
    if (const Caption *Function = Shown.cell(Line, Name))
      Found.Function = Function;
  // Such a row stands for missing frames, which are in no object.
  if (Found.Function && Found.Function->Form == ValueForm::Text)
    Found.Object = nullptr;
  return Found;
}

} // namespace

std::unique_ptr<Page> rowsPage() { return std::make_unique<RowsPage>(); }

} // namespace llperf
