// One function's callers and callees, side by side.
#include "Browse/Outline.h"
#include "Browse/Page.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "View/Spelling.h"

namespace llperf {
namespace {

class CallersPage final : public Page {
public:
  explicit CallersPage(Caption Function) : Function(std::move(Function)) {}

  llvm::Error show(const Scene &Next) override;
  void layOut(Extent NewRoom) override {
    Room = NewRoom;
    for (Outline &Side : Sides)
      Side.layOut(Room.Height - std::min(Room.Height, HeadingLines));
  }
  Reaction press(const Key &Pressed) override;
  Screen draw() const override;

  Target target() const override {
    const Outline::Entry *Here = Sides[Active].current();
    return {Here ? &Now.Shown->Labels[Here->Frame->label()] : &Function};
  }
  std::string hints() const override {
    return "Tab other side  Enter go to  + open  a annotate  q back";
  }
  std::string command() const override;

private:
  static constexpr size_t HeadingLines = 2;

  size_t leftWidth() const { return (Room.Width - 1) / 2; }

  Caption Function;
  Scene Now;
  Extent Room;
  uint64_t Period = 0;
  /// Callers, then callees.
  std::array<Outline, 2> Sides;
  size_t Active = 0;
};

llvm::Error CallersPage::show(const Scene &Next) {
  if (llvm::Error Lack = Next.requireStacks("a view of callers"))
    return Lack;
  const ShownReport &Shown = *Next.Shown;
  const auto IsFunction = [&](uint32_t Label) {
    return Shown.Labels[Label].isSameCodeAs(Function);
  };
  const auto RootIn = [&](GraphOrder Order) {
    return CallNode::ofFunction(*Shown.Stacks, Next.Chosen.Table, IsFunction,
                                Order);
  };
  CallNode Callers = RootIn(GraphOrder::Callee);
  if (Callers.cost().Samples == 0)
    return makeError(Function.title() + " would be in no stack");
  Period = Callers.cost().Period;
  Sides = {Outline(std::move(Callers), Next.leastHeavy()),
           Outline(RootIn(GraphOrder::Caller), Next.leastHeavy())};
  Active = Sides[Active].current() ? Active : 1 - Active;
  Now = Next;
  return llvm::Error::success();
}

Reaction CallersPage::press(const Key &Pressed) {
  Key Moved = Pressed;
  if (Pressed == "Click") {
    if (Pressed.Line < HeadingLines)
      return {};
    Moved.Line -= HeadingLines;
    if (std::exchange(Active, Pressed.Column > leftWidth()) != Active)
      return {.IsTaken =
                  Sides[Active].cursor().move(Moved, SIZE_MAX, Room.Height)};
  }
  if (Pressed == "Tab" || Pressed == "BackTab") {
    Active = 1 - Active;
    return {};
  }
  if (Pressed == "Enter" && Sides[Active].current())
    return {.Opens = callersPage(*target().Function)};
  return {.IsTaken = Sides[Active].press(Moved)};
}

Screen CallersPage::draw() const {
  const std::array Widths{leftWidth(), Room.Width - 1 - leftWidth()};
  const std::string Share =
      "  " + percentText(Period, Now.total()) + " with its callees";
  Screen Lines(Room.Height);
  Lines.front()
      .add(" ")
      .add(elide(Function.title(),
                 Room.Width - std::min(Room.Width, Share.size() + 1)),
           Color::Bold)
      .add(Share);
  for (size_t Side = 0; Side < Sides.size(); ++Side) {
    const Outline &List = Sides[Side];
    Screen Part{ScreenLine(Side == 0 ? " Callers" : " Callees", Color::Bold)};
    for (const Outline::Entry &Next : List.inSight())
      Part.push_back(listLine(
          List.frameLine(Next, *Now.Shown, Now.total(), Widths[Side] - 1),
          Side == Active && &Next == List.current(), Widths[Side]));
    if (!List.current())
      Part.emplace_back("   None were recorded.", Color::Faint);
    Part.resize(Room.Height - 1);
    for (const auto &[Line, More] : llvm::zip(llvm::drop_begin(Lines), Part))
      Line.add(More.fit(Widths[Side])).add(Side == 0 ? "│" : "", Color::Faint);
  }
  return Lines;
}

std::string CallersPage::command() const {
  FilterSettings Filters = Now.filters();
  Filters.Symbols = {Function.Name};
  Filters.SymbolPart.clear();
  return Now.Work->command("perf-hist", Filters, Now.Chosen.Rows.Selection) +
         " --children -s sym -g " + (Active == 0 ? "callee" : "caller");
}

} // namespace

std::unique_ptr<Page> callersPage(Caption Function) {
  return std::make_unique<CallersPage>(std::move(Function));
}

} // namespace llperf
