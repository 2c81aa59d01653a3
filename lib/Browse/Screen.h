// What the browser gives a terminal, and what it takes from one. Nothing here
// knows of a terminal, so tests and benchmarks need none.
#pragma once

#include "Support/Color.h"

#include <string>
#include <vector>

namespace llperf {

/// In cells.
struct Extent {
  size_t Width = 80, Height = 24;

  bool operator==(const Extent &) const = default;
};

struct Key {
  /// The character that was typed, or one of KeyNames.
  std::string Name;
  /// Of a click, from zero.
  size_t Line = 0, Column = 0;

  bool isCharacter() const;
  bool operator==(std::string_view Other) const { return Name == Other; }
};
inline constexpr std::string_view KeyNames[] = {
    "Up",    "Down",   "Left", "Right",   "PageUp",    "PageDown", "Home",
    "Enter", "Escape", "Tab",  "BackTab", "Backspace", "End",      "Click"};

class ScreenLine {
public:
  struct Span {
    /// Terminal-safe.
    std::string Text;
    Color Ink = Color::Plain;
    bool IsReversed = false;
  };

  ScreenLine() = default;
  explicit ScreenLine(std::string_view Text, Color Ink = Color::Plain) {
    add(Text, Ink);
  }
  /// From terminal-safe text, parts of which have been `painted`.
  static ScreenLine ofPainted(std::string_view Text);

  ScreenLine &add(std::string_view Text, Color Ink = Color::Plain,
                  bool IsReversed = false);
  ScreenLine &add(const ScreenLine &More);
  /// Cuts or pads it to exactly that many cells.
  ScreenLine &fit(size_t Cells);
  /// Makes it a bar, in the terminal's own two colours.
  ScreenLine &reverse();

  const std::vector<Span> &spans() const { return Spans; }
  size_t width() const { return Width; }
  std::string text() const;

private:
  std::vector<Span> Spans;
  size_t Width = 0;
};

using Screen = std::vector<ScreenLine>;

/// One line of a list, with a column in front for the cursor.
ScreenLine listLine(const ScreenLine &Content, bool IsAtCursor, size_t Width);

/// For a locale without UTF-8. It keeps the text's width.
std::string asAscii(std::string_view Text);

} // namespace llperf
