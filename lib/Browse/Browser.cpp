#include "Browse/Browser.h"

#include "Browse/Choose.h"
#include "Support/Counted.h"
#include "Support/Fit.h"
#include "Support/Text.h"
#include "View/Spelling.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

/// Pages are laid out for at least this, and cut if the terminal is smaller.
constexpr Extent LeastRoom{20, 6};

llvm::Error Browser::start(const Choices &First) {
  Pages.push_back({rowsPage()});
  return apply(First);
}

llvm::Error Browser::open(std::unique_ptr<Page> Next) {
  if (llvm::Error Failure = Next->show(Now))
    return Failure;
  Message = Next->remark();
  Pages.push_back({std::move(Next)});
  return llvm::Error::success();
}

llvm::Error Browser::apply(const Choices &Next) {
  Scene Changed{Now.Work, Next};
  if (llvm::Error Failure = Now.Work->report(Next.Rows).moveInto(Changed.Shown))
    return Failure;
  if (!Changed.histogram())
    Changed.Chosen.Table = 0;
  if (llvm::Error Failure = page().show(Changed))
    return Failure;
  Now = std::move(Changed);
  for (OpenPage &Beneath : llvm::drop_end(Pages))
    Beneath.IsStale = true;
  return llvm::Error::success();
}

llvm::Error Browser::choose(const Choices &Next) {
  Choices Before = Now.Chosen;
  if (llvm::Error Failure = apply(Next))
    return Failure;
  Earlier.push_back(std::move(Before));
  return llvm::Error::success();
}

llvm::Error Browser::undo() {
  if (Earlier.empty())
    return makeError(Pages.size() == 1 ? "there is nothing to undo; q quits"
                                       : "there is nothing to undo");
  if (llvm::Error Failure = apply(Earlier.back()))
    return Failure;
  Earlier.pop_back();
  return llvm::Error::success();
}

/// A page beneath that has nothing to show any more is left too.
void Browser::leave() {
  do
    Pages.pop_back();
  while (!Pages.empty() && std::exchange(Pages.back().IsStale, false) &&
         llvm::errorToBool(page().show(Now)));
}

llvm::Error Browser::react(Reaction Asked) {
  if (Asked.Leaves)
    leave();
  if (Asked.Chooses)
    if (llvm::Error Failure = choose(*Asked.Chooses))
      return Failure;
  Message = std::move(Asked.Says);
  return Asked.Opens ? open(std::move(Asked.Opens)) : llvm::Error::success();
}

llvm::Error Browser::openView(const Key &Pressed) {
  if (Pressed == "a" || Pressed == "b") {
    llvm::Expected<Caption> Function = functionAt(page().target());
    if (!Function)
      return Function.takeError();
    return open(Pressed == "a" ? annotationPage(*Function)
                               : callersPage(*Function));
  }
  using Maker = std::unique_ptr<Page> (*)();
  constexpr std::pair<const char *, Maker> Views[] = {{"f", flamePage},
                                                      {"T", timePage},
                                                      {"i", explanationPage},
                                                      {"?", helpPage},
                                                      {"h", helpPage}};
  for (const auto &[Letter, Make] : Views) {
    if (Pressed != Letter)
      continue;
    std::unique_ptr<Page> Next = Make();
    const Page &Wanted = *Next, &Present = page();
    if (typeid(Wanted) != typeid(Present))
      return open(std::move(Next));
    leave();
    break;
  }
  return llvm::Error::success();
}

llvm::Error Browser::pressAnywhere(const Key &Pressed) {
  if (Pressed == "u" || (Pressed == "Escape" && Pages.size() == 1))
    return undo();
  if (Pressed == "q" || Pressed == "Escape") {
    leave();
  } else if (Pressed == "=") {
    Message = terminalSafe(page().command());
  } else if (Pressed == "/" || Pressed == "s") {
    Typing = {Pressed == "/", "", Now.Chosen};
  } else {
    auto Next = choiceFor(Pressed, Now, page().target());
    if (!Next)
      return Next.takeError();
    const std::optional<Choices> &Made = *Next;
    return Made ? choose(*Made) : openView(Pressed);
  }
  return llvm::Error::success();
}

llvm::Error Browser::type(const Key &Pressed) {
  Prompt Typed = *std::exchange(Typing, std::nullopt);
  std::string &Text = Typed.Text;
  if (Pressed == "Escape")
    return Typed.IsOfFilter ? apply(Typed.Before) : llvm::Error::success();
  if (Pressed == "Enter" && !Typed.IsOfFilter) {
    llvm::Expected<Choices> Next = sortedBy(Text, Now);
    return Next ? choose(*Next) : Next.takeError();
  }
  if (Pressed == "Backspace") {
    // UTF-8's later bytes start with the bits 10.
    while (!Text.empty() && (uint8_t(Text.back()) & 0xc0) == 0x80)
      Text.pop_back();
    Text.resize(Text.size() - !Text.empty());
  } else if (Pressed.isCharacter()) {
    Text += Pressed.Name;
  } else if (Pressed == "Up" || Pressed == "Down") {
    page().press(Pressed);
  }
  if (Pressed != "Enter")
    Typing = Typed;
  else if (Typed.Before.Rows.Filters.SymbolPart != Text)
    Earlier.push_back(Typed.Before);
  if (!Typed.IsOfFilter || Text == Now.symbolPart())
    return llvm::Error::success();
  Typed.Before.Rows.Filters.SymbolPart = Text;
  return apply(Typed.Before);
}

void Browser::layOut() {
  page().layOut({std::max(Room.Width, LeastRoom.Width),
                 std::max(Room.Height, LeastRoom.Height) - 2});
}

void Browser::press(const Key &Pressed) {
  Message.clear();
  layOut();
  Key OnPage = Pressed;
  if (Pressed == "Click" &&
      (OnPage.Line-- == 0 || Pressed.Line + 1 >= Room.Height))
    return;
  const auto Act = [&]() -> llvm::Error {
    if (Typing)
      return type(Pressed);
    Reaction Asked = page().press(OnPage);
    return Asked.IsTaken ? react(std::move(Asked)) : pressAnywhere(Pressed);
  };
  if (llvm::Error Failure = Act()) {
    std::string Why = llvm::toString(std::move(Failure));
    std::ranges::replace(Why, '\n', ' ');
    Message = terminalSafe(Why);
  }
}

ScreenLine Browser::titleLine() const {
  const ShownReport &Shown = *Now.Shown;
  std::string Title =
      " " + (Now.histogram() ? Shown.EventTitles[Now.Chosen.Table]
                             : std::string("no samples"));
  if (Shown.Histograms.size() > 1)
    Title += " (" + std::to_string(Now.Chosen.Table + 1) + " of " +
             std::to_string(Shown.Histograms.size()) + ": Tab)";
  const size_t Warnings = Now.Work->runtime().Diags.all().size();
  const std::string Right =
      Warnings == 0 ? "" : "  " + counted(Warnings, "warning") + ": i ";
  const size_t Left = Room.Width - std::min(Room.Width, Right.size());
  const std::string Filters = terminalSafe(
      spellFilters(Now.Chosen.Rows.Filters, Now.Chosen.Rows.Selection));
  ScreenLine Line(Title + "  ");
  Line.add(elide(Filters, Left - std::min(Left, Line.width())));
  return Line.fit(Left).add(Right).fit(Room.Width).reverse();
}

Screen Browser::statusLines() const {
  Screen Lines;
  if (!Message.empty())
    for (const std::string &Part :
         wrapped(Message, std::max(Room.Width, LeastRoom.Width) - 1))
      Lines.emplace_back(" " + Part, Color::Bold);
  if (Typing) {
    const std::string Label = Typing->IsOfFilter
                                  ? " Functions whose name holds: "
                                  : " Sort keys, such as pid,sym: ";
    const size_t Left = Room.Width - std::min(Room.Width, Label.size() + 1);
    Lines.emplace_back(Label, Color::Bold)
        .add(elide(terminalSafe(Typing->Text), Left))
        .add(" ", Color::Plain, /*IsReversed=*/true);
  } else if (Lines.empty()) {
    Lines.emplace_back(" " + page().hints() + "  ? help", Color::Faint);
  }
  return Lines;
}

Screen Browser::draw() {
  layOut();
  Screen Lines{titleLine()};
  llvm::append_range(Lines, page().draw());
  Screen Status = statusLines();
  Status.resize(std::min(Status.size(), Room.Height));
  Lines.resize(Room.Height - Status.size());
  llvm::append_range(Lines, Status);
  for (ScreenLine &Line : Lines)
    Line.fit(Room.Width);
  return Lines;
}

} // namespace llperf
