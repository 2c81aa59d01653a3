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
    return Now.Shown->Stacks ? "Enter open  a annotate  b callers  f flame  T "
                               "time  / filter  c self"
                             : "Enter annotate  T time  / filter  s sort";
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
    size_t Widest, Width = 0;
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
  constexpr size_t ShareWidth = 7;
  const ReportPlan &Plan = Now.Shown->Plan;
  Columns.clear();
  for (const Field &Shown : Plan.Columns) {
    Column Added{Shown.Amount, Shown.Key ? Plan.keyIndex(Shown.Key) : 0};
    if (Shown.Key) {
      Added.Heading = terminalSafe(Shown.Key->Heading);
      std::vector<uint8_t> IsSeen(Now.Shown->Values[Added.Key].size());
      for (const uint32_t Index : Kept)
        if (const uint32_t Value = rowAt(Index).Values[Added.Key];
            !std::exchange(IsSeen[Value], true))
          Added.Widest =
              std::max(Added.Widest,
                       displayWidth(Now.Shown->Values[Added.Key][Value].Text));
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
    Added.Widest = std::max(Added.Widest, displayWidth(Added.Heading));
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
  List = Outline(Kept, IsLeaf, GraphOf,
                 Kept.empty() ? 0
                              : uint64_t(double(Now.total()) *
                                         Shown.Plan.GraphThreshold / 100));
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
  constexpr size_t Margin = 2, NarrowestKey = 7;
  Room = NewRoom;
  List.layOut(Room.Height - 1);
  size_t Left = Room.Width + 1 - std::min(Room.Width, Margin);
  // The last key is mostly the function, which needs the room most.
  const size_t MostForOthers = std::max(NarrowestKey, Room.Width * 2 / 9);
  size_t Wanted = 0;
  for (const Column &Each : Columns)
    Wanted += ColumnGap + Each.Widest;
  std::vector<size_t> Widths;
  for (const Column &Each : Columns)
    if (Each.Amount)
      Left -= std::min(Left, ColumnGap + Each.Widest);
    else
      Widths.push_back(Wanted > Room.Width && &Each != &Columns.back()
                           ? std::min(Each.Widest, MostForOthers)
                           : Each.Widest);
  narrowColumns(Widths, Left, NarrowestKey);
  auto Narrowed = Widths.begin();
  for (Column &Each : Columns)
    Each.Width = Each.Amount ? Each.Widest : *Narrowed++;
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
    Cells.add(&Each == &Columns.front() ? " " : "  ");
    if (!Each.Amount) {
      const Caption &Value = Now.Shown->Values[Each.Key][Line.Values[Each.Key]];
      Cells.add(ScreenLine(elide(Value.Text, Each.Width)).fit(Each.Width));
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
  return Found;
}

} // namespace

std::unique_ptr<Page> rowsPage() { return std::make_unique<RowsPage>(); }

} // namespace llperf
