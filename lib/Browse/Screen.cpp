#include "Browse/Screen.h"

#include "Support/Fit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace llperf {

bool Key::isCharacter() const { return !llvm::is_contained(KeyNames, Name); }

ScreenLine ScreenLine::ofPainted(std::string_view Text) {
  ScreenLine Line;
  unsigned Ink = 0;
  for (llvm::StringRef Rest = Text; !Rest.empty();) {
    const auto [Before, Sequence] = Rest.split("\033[");
    Line.add(Before, Color(Ink));
    const auto [Number, After] = Sequence.split('m');
    Number.getAsInteger(10, Ink);
    Rest = After;
  }
  return Line;
}

ScreenLine &ScreenLine::add(std::string_view Text, Color Ink, bool IsReversed) {
  if (!Text.empty())
    Spans.push_back({std::string(Text), Ink, IsReversed});
  Width += displayWidth(Text);
  return *this;
}

ScreenLine &ScreenLine::add(const ScreenLine &More) {
  llvm::append_range(Spans, More.Spans);
  Width += More.Width;
  return *this;
}

ScreenLine &ScreenLine::fit(size_t Cells) {
  while (Width > Cells) {
    const Span Last = std::move(Spans.back());
    Spans.pop_back();
    Width -= displayWidth(Last.Text);
    if (Width < Cells)
      add(cutToWidth(Last.Text, Cells - Width), Last.Ink, Last.IsReversed);
  }
  return add(std::string(Cells - Width, ' '));
}

ScreenLine &ScreenLine::reverse() {
  Spans = {{text(), Color::Plain, /*IsReversed=*/true}};
  return *this;
}

std::string ScreenLine::text() const {
  std::string Text;
  for (const Span &Part : Spans)
    Text += Part.Text;
  return Text;
}

ScreenLine listLine(const ScreenLine &Content, bool IsAtCursor, size_t Width) {
  ScreenLine Line(IsAtCursor ? ">" : " ");
  Line.add(Content).fit(Width);
  return IsAtCursor ? Line.reverse() : Line;
}

std::string asAscii(std::string_view Text) {
  constexpr std::pair<llvm::StringRef, char> Likenesses[] = {
      {"│", '|'}, {"─", '-'}, {"┘┐┤└┌├┴┬┼", '+'},
      {"↑", '^'}, {"↓", 'v'}, {"…", '~'}};
  std::string Plain;
  while (!Text.empty()) {
    const std::string_view Letter =
        Text.substr(0, llvm::getNumBytesForUTF8(Text.front()));
    Text.remove_prefix(Letter.size());
    char Shown = Letter.size() == 1 ? Letter.front() : '?';
    for (const auto &[Letters, Likeness] : Likenesses)
      if (Letter.size() > 1 && Letters.contains(Letter))
        Shown = Likeness;
    Plain.append(displayWidth(Letter), Shown);
  }
  return Plain;
}

} // namespace llperf
