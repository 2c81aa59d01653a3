#include "Support/Fit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

#include <algorithm>

namespace llperf {

static constexpr std::string_view Ellipsis = "...";

static std::string_view firstCharacter(std::string_view Text) {
  return Text.substr(0, llvm::getNumBytesForUTF8(Text.front()));
}

size_t displayWidth(std::string_view Text) {
  using llvm::sys::unicode::columnWidthUTF8;
  if (std::ranges::all_of(Text, [](char C) { return C >= ' ' && C <= '~'; }))
    return Text.size();
  if (const int Width = columnWidthUTF8(Text); Width >= 0)
    return Width;
  // LLVM has no width for a joiner, or for a character newer than its tables.
  size_t Sum = 0;
  for (; !Text.empty(); Text.remove_prefix(firstCharacter(Text).size())) {
    const int Width = columnWidthUTF8(firstCharacter(Text));
    Sum += Width < 0 ? 1 : Width;
  }
  return Sum;
}

std::string padding(size_t Width, std::string_view Text) {
  std::string Spaces(Width - std::min(Width, displayWidth(Text)), ' ');
  return Spaces;
}

std::string_view cutToWidth(std::string_view Text, size_t Width) {
  size_t Kept = 0;
  while (Kept < Text.size()) {
    const std::string_view Next = firstCharacter(Text.substr(Kept));
    if (displayWidth(Next) > Width)
      break;
    Width -= displayWidth(Next);
    Kept += Next.size();
  }
  return Text.substr(0, Kept);
}

/// Whether the angle bracket after Before is part of an operator's name.
static bool continuesOperator(std::string_view Before, char Bracket) {
  if (Before.ends_with(Bracket))
    Before.remove_suffix(1);
  else if (Bracket == '>' && (Before.ends_with('-') || Before.ends_with("<=")))
    return true;
  return Before.ends_with("operator");
}

std::string keepTemplateLevels(std::string_view Text, size_t Levels) {
  std::string Kept;
  size_t Depth = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    const char Letter = Text[I];
    const bool IsBracket = (Letter == '<' || Letter == '>') &&
                           !continuesOperator(Text.substr(0, I), Letter);
    if (IsBracket && Letter == '>' && Depth > 0)
      --Depth;
    if (Depth <= Levels)
      Kept += Letter;
    if (IsBracket && Letter == '<' && Depth++ == Levels)
      Kept += Ellipsis;
  }
  return Depth == 0 && Kept.size() < Text.size() ? Kept : std::string(Text);
}

std::string elide(std::string_view Text, size_t Width) {
  constexpr size_t MostLevels = 4;
  // A symbol's version says less than its name, and so does this mark.
  constexpr std::string_view Inlined = " (inlined)";
  if (displayWidth(Text) > Width && Text.ends_with(Inlined)) {
    Text.remove_suffix(Inlined.size());
    return Width < 3 * Inlined.size()
               ? elide(Text, Width)
               : elide(Text, Width - Inlined.size()).append(Inlined);
  }
  if (displayWidth(Text) > Width)
    Text = Text.substr(0, Text.find("@@"));
  std::string Short(Text);
  for (size_t Levels = MostLevels; Levels-- > 0 && displayWidth(Short) > Width;)
    Short = keepTemplateLevels(Text, Levels);
  const size_t Full = displayWidth(Short);
  if (Full <= Width || Width <= Ellipsis.size())
    return std::string(cutToWidth(Short, Width));

  // The end of a qualified name says the most.
  const size_t Room = Width - Ellipsis.size();
  const std::string_view Head = cutToWidth(Short, Room / 3);
  std::string_view End = Short;
  End.remove_prefix(cutToWidth(Short, Full - (Room - Room / 3)).size());
  if (displayWidth(Head) + displayWidth(End) > Room)
    End.remove_prefix(firstCharacter(End).size());
  return std::string(Head).append(Ellipsis).append(End);
}

std::string cutShort(std::string_view Text, size_t Width) {
  return std::string(cutToWidth(Text, Width - Ellipsis.size()))
      .append(Ellipsis);
}

std::vector<std::string> wrapped(std::string_view Text, size_t Width) {
  std::vector<std::string> Lines;
  while (!Text.empty()) {
    size_t End =
        std::max(cutToWidth(Text, Width).size(), firstCharacter(Text).size());
    if (const size_t Space = Text.rfind(' ', End);
        End < Text.size() && Space != std::string_view::npos &&
        Space > Text.find_first_not_of(' '))
      End = Space;
    Lines.emplace_back(Text.substr(0, End));
    Text.remove_prefix(std::min(Text.size(), Text.find_first_not_of(' ', End)));
  }
  return Lines;
}

bool narrowColumns(std::span<size_t> Widths, size_t Room, size_t Narrowest) {
  size_t Needed = 0;
  for (size_t &Width : Widths) {
    Width = std::min(Width, std::max(Room, Narrowest));
    Needed += ColumnGap + Width;
  }
  for (; Needed > Room; --Needed) {
    size_t &Widest = *std::max_element(Widths.begin(), Widths.end());
    if (Widest <= Narrowest)
      return false;
    --Widest;
  }
  return true;
}

std::string withoutSeparator(std::string_view Text,
                             std::string_view Separator) {
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::StringRef(Text).split(Parts, Separator);
  return llvm::join(Parts, ".");
}

} // namespace llperf
