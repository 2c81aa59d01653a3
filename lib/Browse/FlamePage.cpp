// A flame graph that grows downwards, with the heaviest callee at the left.
// Only the boxes in sight are opened, and one that is narrower than a cell is
// drawn when its parent is zoomed into.
#include "Browse/Page.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/Support/xxhash.h"

namespace llperf {
namespace {

class FlamePage final : public Page {
public:
  llvm::Error show(const Scene &Next) override;
  void layOut(Extent NewRoom) override;
  Reaction press(const Key &Pressed) override;
  Screen draw() const override;

  Target target() const override { return {captionOf(*Path.back())}; }
  std::string hints() const override {
    return "Arrows move  Enter zoom  Esc out  v turn over  / find  q back";
  }
  std::string command() const override {
    FilterSettings Filters = Now.filters();
    Filters.SymbolPart = Now.Shown->Plan.Options.Filters.SymbolPart;
    if (const Caption *Zoomed = captionOf(*Path[Zoom]);
        Zoomed && !Zoomed->Name.empty())
      Filters.Focus = Zoomed->pattern();
    return Now.Work->command("perf-export", Filters,
                             Now.Chosen.Rows.Selection) +
           " -o flame.html";
  }

private:
  struct Box {
    CallNode *Node;
    /// An index into the level above.
    size_t Parent;
    /// In cells, not rounded.
    double Left, Right;

    size_t first() const { return std::lround(Left); }
    size_t end() const { return std::lround(Right); }
  };

  const Caption *captionOf(const CallNode &Node) const {
    return Node.label() == NoIndex ? nullptr : &Now.Shown->Labels[Node.label()];
  }
  void plant();
  void addLevel();
  void select(size_t Depth, size_t Index);
  void stepAside(ptrdiff_t Step);
  ScreenLine boxCells(const Box &Shown) const;

  Scene Now;
  Extent Room;
  GraphOrder Order = GraphOrder::Caller;
  std::optional<CallNode> Root;
  /// From the root to the chosen box.
  std::vector<CallNode *> Path;
  /// The depths of the box that fills the width, and of the first line.
  size_t Zoom = 0, Top = 0;
  std::vector<std::vector<Box>> Levels;
};

void FlamePage::plant() {
  Root = CallNode::ofAll(*Now.Shown->Stacks, Now.Chosen.Table, Order);
  Path = {&*Root};
  Zoom = Top = 0;
}

llvm::Error FlamePage::show(const Scene &Next) {
  if (llvm::Error Lack = Next.requireStacks("a flame graph"))
    return Lack;
  const bool IsSame =
      Next.Shown == Now.Shown && Next.Chosen.Table == Now.Chosen.Table;
  Now = Next;
  if (!IsSame)
    plant();
  return llvm::Error::success();
}

void FlamePage::addLevel() {
  const size_t Depth = Levels.size();
  if (Depth <= Zoom) {
    Levels.push_back({{Path[Depth], 0, 0, double(Room.Width)}});
    return;
  }
  const double Scale = double(Room.Width) /
                       double(std::max<uint64_t>(Path[Zoom]->cost().Period, 1));
  std::vector<Box> Boxes;
  for (const auto [Index, Parent] : llvm::enumerate(Levels.back())) {
    double Left = Parent.Left;
    for (CallNode &Child : Parent.Node->children()) {
      const double Width = Scale * double(Child.cost().Period);
      if (Width < 1)
        break;
      Boxes.push_back({&Child, Index, Left, Left + Width});
      Left += Width;
    }
  }
  Levels.push_back(std::move(Boxes));
}

void FlamePage::layOut(Extent NewRoom) {
  Room = NewRoom;
  const size_t Height = std::max<size_t>(Room.Height, 2) - 1;
  const size_t Depth = Path.size() - 1;
  // Some of the chosen box's callees stay in sight.
  const size_t Lowest = Depth + std::min<size_t>(Height / 3, 4);
  Top = std::clamp(Top, Lowest + 1 - std::min(Lowest + 1, Height), Depth);
  Levels.clear();
  while (Levels.size() < Top + Height)
    addLevel();
  // A box too narrow to be drawn can be seen only by zooming.
  if (llvm::none_of(Levels[Depth], [&](const Box &Next) {
        return Next.Node == Path.back();
      })) {
    ++Zoom;
    layOut(NewRoom);
  }
}

void FlamePage::select(size_t Depth, size_t Index) {
  Zoom = std::min(Zoom, Depth);
  Path.resize(Depth + 1);
  for (size_t Level = Depth + 1; Level-- > 0;) {
    Path[Level] = Levels[Level][Index].Node;
    Index = Levels[Level][Index].Parent;
  }
}

void FlamePage::stepAside(ptrdiff_t Step) {
  const std::vector<Box> &Boxes = Levels[Path.size() - 1];
  const ptrdiff_t Index =
      llvm::find_if(Boxes,
                    [&](const Box &Next) { return Next.Node == Path.back(); }) -
      Boxes.begin() + Step;
  if (Index >= 0 && Index < std::ssize(Boxes))
    select(Path.size() - 1, Index);
}

Reaction FlamePage::press(const Key &Pressed) {
  if (Pressed == "Up" || Pressed == "PageUp" || Pressed == "Home") {
    const size_t Steps = Pressed == "Up"     ? 1
                         : Pressed == "Home" ? Path.size()
                                             : Room.Height;
    Path.resize(Path.size() - std::min(Steps, Path.size() - 1));
    Zoom = std::min(Zoom, Path.size() - 1);
  } else if (Pressed == "Down" || Pressed == "PageDown" || Pressed == "End") {
    for (size_t Steps = Pressed == "Down"  ? 1
                        : Pressed == "End" ? SIZE_MAX
                                           : Room.Height;
         Steps != 0 && Path.back()->hasChildren(); --Steps)
      Path.push_back(&Path.back()->children().front());
  } else if (Pressed == "Left" || Pressed == "Right") {
    stepAside(Pressed == "Left" ? -1 : 1);
  } else if (Pressed == "Enter") {
    Zoom = Path.size() - 1;
  } else if (Pressed == "Escape" && Zoom != 0) {
    Zoom = 0;
    // Else a narrow box would be zoomed into again.
    while (Path.size() > 1 &&
           double(Path.back()->cost().Period) * double(Room.Width) <
               double(Root->cost().Period))
      Path.pop_back();
  } else if (Pressed == "v") {
    Order =
        Order == GraphOrder::Caller ? GraphOrder::Callee : GraphOrder::Caller;
    plant();
  } else if (Pressed == "Click" && Top + Pressed.Line < Levels.size()) {
    for (const auto [Index, Next] : llvm::enumerate(Levels[Top + Pressed.Line]))
      if (Next.first() <= Pressed.Column && Pressed.Column < Next.end()) {
        Zoom = Next.Node == Path.back() ? Path.size() - 1 : Zoom;
        select(Top + Pressed.Line, Index);
      }
  } else {
    return {.IsTaken = false};
  }
  return {};
}

ScreenLine FlamePage::boxCells(const Box &Shown) const {
  const size_t Width = Shown.end() - Shown.first();
  const Caption *Function = captionOf(*Shown.Node);
  const std::string_view Name = Function ? std::string_view(Function->Text)
                                : Order == GraphOrder::Caller
                                    ? "all"
                                    : "all, with callers below";
  const bool IsChosen = Shown.Node == Path.back();
  const bool IsFound = Function && !Now.symbolPart().empty() &&
                       Function->holds(Now.symbolPart());
  const size_t Inside = Width - std::min<size_t>(Width, IsChosen ? 2 : 1);
  constexpr size_t LeastElided = 12;
  const std::string Text = Inside < LeastElided
                               ? std::string(cutToWidth(Name, Inside))
                           : Function ? Function->fitted(Inside)
                                      : elide(Name, Inside);
  const std::string Cells = (IsChosen  ? "["
                             : IsFound ? "*"
                                       : "|") +
                            Text + padding(Inside, Text) +
                            (IsChosen && Width > 1 ? "]" : "");
  if (IsChosen)
    return ScreenLine(Cells, Color::Bold);
  // A function has one colour, wherever it is.
  constexpr std::array Inks{Color::Red, Color::Yellow, Color::Green};
  const Color Ink = IsFound ? Color::Cyan
                    : !Function || !Now.symbolPart().empty()
                        ? Color::Plain
                        : Inks[llvm::xxh3_64bits(Name) % Inks.size()];
  return ScreenLine().add(Cells, Ink, /*IsReversed=*/true);
}

Screen FlamePage::draw() const {
  Screen Lines;
  for (const std::vector<Box> &Boxes : llvm::drop_begin(Levels, Top)) {
    ScreenLine &Line = Lines.emplace_back();
    for (const Box &Next : Boxes)
      Line.fit(Next.first()).add(boxCells(Next));
  }
  const Caption *Function = captionOf(*Path.back());
  const std::string Share =
      " " + percentText(Path.back()->cost().Period, Now.total()) + "  ";
  Lines.emplace_back(Share).add(
      elide(Function ? Function->Text + "  " + terminalSafe(Function->Object)
                     : "all",
            Room.Width - std::min(Room.Width, Share.size())),
      Color::Bold);
  return Lines;
}

} // namespace

std::unique_ptr<Page> flamePage() { return std::make_unique<FlamePage>(); }

} // namespace llperf
