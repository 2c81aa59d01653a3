#include "Browse/Outline.h"

#include "Support/Fit.h"
#include "Support/Numbers.h"

namespace llperf {

Outline::Outline(std::span<const uint32_t> Rows,
                 llvm::function_ref<bool(uint32_t)> IsLeaf,
                 std::function<CallNode(uint32_t)> GraphOf, uint64_t LeastHeavy)
    : GraphOf(std::move(GraphOf)), LeastHeavy(LeastHeavy) {
  Entries.reserve(Rows.size());
  for (const uint32_t Row : Rows)
    Entries.push_back({.Row = Row, .IsLeaf = IsLeaf(Row)});
}

Outline::Outline(CallNode Root, uint64_t LeastHeavy) : LeastHeavy(LeastHeavy) {
  for (CallNode &Child :
       Graphs.emplace(NoIndex, std::move(Root)).first->second.children())
    Entries.push_back({.Frame = &Child});
}

void Outline::open(size_t Index, Request How) {
  Entry &Parent = Entries[Index];
  Parent.Pending = Request::Nothing;
  if (Parent.IsOpen || !canOpen(Parent))
    return;
  if (!Parent.Frame && !Graphs.contains(Parent.Row))
    Graphs.emplace(Parent.Row, GraphOf(Parent.Row));
  CallNode &Node = Parent.Frame ? *Parent.Frame : Graphs.at(Parent.Row);
  std::vector<Entry> Below;
  for (CallNode &Child : Node.children()) {
    const bool Continues =
        Parent.Frame && Child.cost().Samples == Node.cost().Samples;
    // A row's only frame would tell nothing by itself.
    const bool GoesOn =
        Continues || (!Parent.Frame && Node.children().size() == 1) ||
        (How == Request::AllHeavy && Child.cost().Period >= LeastHeavy);
    Below.push_back({Parent.Row, &Child, Parent.Level + 1,
                     Parent.Indent + (Continues ? 0 : 1), Continues,
                     /*IsOpen=*/false, GoesOn ? How : Request::Nothing});
  }
  Parent.IsOpen = !Below.empty();
  Parent.IsLeaf = Below.empty();
  Entries.insert(Entries.begin() + ptrdiff_t(Index) + 1, Below.begin(),
                 Below.end());
  if (Place.At > Index)
    Place.At += Below.size();
}

void Outline::close(size_t Index) {
  Entry &Parent = Entries[Index];
  Parent.IsOpen = false;
  Parent.Pending = Request::Nothing;
  const auto First = Entries.begin() + ptrdiff_t(Index) + 1;
  Entries.erase(First, std::find_if(First, Entries.end(), [&](auto &Next) {
                  return Next.Level <= Parent.Level;
                }));
  Place.At = Index;
}

size_t Outline::headOf(size_t Index) const {
  while (Entries[Index].Continues)
    --Index;
  return Index;
}

void Outline::closeOrGoUp() {
  const size_t Head = headOf(Place.At);
  if (Entries[Head].IsOpen)
    return close(Head);
  while (Place.At != 0 && Entries[Head].Level != 0 &&
         Entries[Place.At].Level >= Entries[Head].Level)
    --Place.At;
  Place.At = headOf(Place.At);
}

void Outline::closeAll() {
  const auto IsTop = [](const Entry &Next) { return Next.Level == 0; };
  Place.At = llvm::count_if(std::span(Entries).first(Place.At + 1), IsTop) - 1;
  std::erase_if(Entries, std::not_fn(IsTop));
  for (Entry &Next : Entries)
    Next = {.Row = Next.Row, .Frame = Next.Frame, .IsLeaf = Next.IsLeaf};
}

void Outline::layOut(size_t NewHeight) {
  Height = std::max<size_t>(NewHeight, 1);
  Place.settle(Entries.size(), Height);
  // What opens above the cursor pushes it down, so this goes up from there.
  for (size_t Above = 1; Above < Height && Above <= Place.At - Place.Top;
       ++Above)
    if (const Request How = Entries[Place.At - Above].Pending;
        How != Request::Nothing) {
      open(Place.At - Above, How);
      Above = 0;
    }
  Place.settle(Entries.size(), Height);
  for (size_t Index = Place.At; Index < Place.end(Entries.size(), Height);
       ++Index)
    if (Entries[Index].Pending != Request::Nothing)
      open(Index, Entries[Index].Pending);
}

bool Outline::press(const Key &Pressed) {
  if (Entries.empty())
    return false;
  const size_t Head = headOf(Place.At);
  if (Pressed == "+" || Pressed == "Enter" || Place.isClickedAgain(Pressed)) {
    if (Entries[Head].IsOpen)
      close(Head);
    else
      open(Head, Request::OneLevel);
  } else if (Pressed == "Right") {
    if (Entries[Place.At].IsOpen)
      ++Place.At;
    else
      open(Place.At, Request::OneLevel);
  } else if (Pressed == "Left" || Pressed == "-") {
    closeOrGoUp();
  } else if (Pressed == "e") {
    close(Head);
    open(Head, Request::AllHeavy);
  } else if (Pressed == "E") {
    closeAll();
    for (Entry &Next : Entries)
      Next.Pending = Request::AllHeavy;
  } else if (Pressed == "C") {
    closeAll();
  } else {
    return Place.move(Pressed, Entries.size(), Height);
  }
  return true;
}

const char *Outline::foldMark(const Entry &Of) {
  if (Of.Continues || !canOpen(Of))
    return " ";
  return Of.IsOpen ? "-" : "+";
}

ScreenLine shareCell(uint64_t Part, uint64_t Total, size_t Width) {
  const std::string Text = percentText(Part, Total);
  return ScreenLine(padding(Width, Text) + Text,
                    heatColor(percent(Part, Total)));
}

ScreenLine Outline::frameLine(const Entry &Of, const ShownReport &Shown,
                              uint64_t Total, size_t Width) const {
  constexpr size_t Step = 2, ShareWidth = 8;
  // Deep graphs slide left, so that the cursor's frame keeps room for its name.
  const size_t Deepest = Width / 3 / Step;
  const size_t Slid =
      current()->Indent - std::min<size_t>(current()->Indent, Deepest);
  const size_t Indent = Of.Indent - std::min<size_t>(Of.Indent, Slid);
  ScreenLine Line(std::string(Step * std::min(Indent, Deepest * 3 / 2), ' '));
  Line.add(foldMark(Of));
  if (Of.Continues)
    Line.add(std::string(ShareWidth, ' '));
  else
    Line.add(shareCell(Of.Frame->cost().Period, Total, ShareWidth));
  Line.add(" ");
  return Line.add(Shown.Labels[Of.Frame->label()].fitted(
      Width - std::min(Width, Line.width())));
}

} // namespace llperf
