#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

namespace llperf {

/// The length of the printable ASCII that starts Text. With Quoted, `"` and `\`
/// end it too. Nearly all text is such, so this looks at 16 bytes at a time.
template <bool Quoted> static size_t plainLength(std::string_view Text) {
  using Block = signed char __attribute__((vector_size(16)));
  auto IsSpecial = [](auto Bytes) {
    auto Special = (Bytes < ' ') | (Bytes == '\x7f');
    if constexpr (Quoted)
      Special |= (Bytes == '"') | (Bytes == '\\');
    return Special;
  };
  auto IsPlain = [&](Block Bytes) {
    auto Special = IsSpecial(Bytes);
    uint64_t Halves[2];
    std::memcpy(Halves, &Special, sizeof Halves);
    return (Halves[0] | Halves[1]) == 0;
  };
  auto IsPlainBlock = [&](size_t Start) {
    Block Bytes;
    std::memcpy(&Bytes, Text.data() + Start, sizeof Bytes);
    return IsPlain(Bytes);
  };
  size_t At = 0;
  if (Text.size() >= 4 && Text.size() < sizeof(Block)) {
    // Four pieces that overlap cover it, with no branch on its size.
    const size_t Last = Text.size() - 4, Step = (Last + 2) / 3;
    std::array<uint32_t, 4> Pieces{};
    for (size_t I = 0; I < Pieces.size(); ++I)
      std::memcpy(&Pieces[I], Text.data() + std::min(I * Step, Last), 4);
    if (IsPlain(std::bit_cast<Block>(Pieces)))
      return Text.size();
  } else if (Text.size() >= sizeof(Block)) {
    size_t LastBlock = Text.size() - sizeof(Block);
    while (At < LastBlock && IsPlainBlock(At))
      At += sizeof(Block);
    if (At >= LastBlock && IsPlainBlock(LastBlock))
      return Text.size();
  }
  while (At < Text.size() && !IsSpecial(static_cast<signed char>(Text[At])))
    ++At;
  return At;
}

/// Copies Text to Out, leaving to Escape each character that is not plain, with
/// its code point. A byte that is not UTF-8 has none.
template <bool Quoted, typename Function>
static void appendEscaped(std::string &Out, std::string_view Text,
                          Function Escape) {
  while (true) {
    size_t Plain = plainLength<Quoted>(Text);
    Out.append(Text.substr(0, Plain));
    Text.remove_prefix(Plain);
    if (Text.empty())
      return;
    const auto *Start = reinterpret_cast<const llvm::UTF8 *>(Text.data()),
               *End = Start;
    llvm::UTF32 Code = 0;
    bool Valid =
        llvm::convertUTF8Sequence(&End, Start + Text.size(), &Code,
                                  llvm::strictConversion) == llvm::conversionOK;
    size_t Length = Valid ? End - Start : 1;
    Escape(Text.substr(0, Length), Valid ? std::optional(Code) : std::nullopt);
    Text.remove_prefix(Length);
  }
}

/// Of a character that is not printable ASCII: whether it is in C0, DEL or C1,
/// ends a line, or changes the direction of the text after it.
static bool isControl(uint32_t Code) {
  return Code <= 0x9f || Code == 0x61c || Code == 0x200e || Code == 0x200f ||
         (Code >= 0x2028 && Code <= 0x202e) ||
         (Code >= 0x2066 && Code <= 0x2069);
}

static std::string hexByte(char Byte) {
  return llvm::toHex(llvm::StringRef(&Byte, 1), /*LowerCase=*/true);
}

void appendTerminalSafe(std::string &Out, std::string_view Text) {
  appendEscaped<false>(Out, Text, [&](std::string_view Character, auto Code) {
    if (Code && !isControl(*Code))
      Out.append(Character);
    else
      for (char Byte : Character)
        Out.append("\\x").append(hexByte(Byte));
  });
}

std::string terminalSafe(std::string_view Text) {
  std::string Out;
  appendTerminalSafe(Out, Text);
  return Out;
}

void appendJsonString(std::string &Out, std::string_view Text) {
  constexpr std::string_view Special = "\"\\\n\r\t";
  constexpr std::string_view Letters = "\"\\nrt";
  Out += '"';
  appendEscaped<true>(Out, Text, [&](std::string_view Character, auto Code) {
    if (!Code)
      Out.append("\xef\xbf\xbd");
    else if (size_t At = Special.find(Character); At != std::string_view::npos)
      Out.append({'\\', Letters[At]});
    else if (isControl(*Code))
      Out.append("\\u")
          .append(hexByte(char(*Code >> 8)))
          .append(hexByte(char(*Code)));
    else
      Out.append(Character);
  });
  Out += '"';
}

std::string jsonString(std::string_view Text) {
  std::string Out;
  appendJsonString(Out, Text);
  return Out;
}

/// Tabs and line ends need no look, since they are escaped.
static bool startsFormula(llvm::StringRef Text) {
  // East Asian spreadsheets take the full-width signs too.
  constexpr std::array Signs = {"=",      "+",      "-",      "@",
                                "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  Text = Text.ltrim(" \"");
  return std::ranges::any_of(
      Signs, [&](const char *Sign) { return Text.starts_with(Sign); });
}

std::string csvCell(std::string_view Text) {
  // Spreadsheets in many locales split at semicolons, and then heed no quote
  // that follows a comma. So each part could become a cell.
  std::string Cell;
  while (!Text.empty()) {
    size_t Length = std::min(Text.find(';'), Text.size() - 1) + 1;
    if (startsFormula(Text))
      Cell += '\'';
    appendTerminalSafe(Cell, Text.substr(0, Length));
    Text.remove_prefix(Length);
  }
  if (Cell.find_first_of(",;\"") == std::string::npos)
    return Cell;
  std::string Quoted = "\"";
  for (char Byte : Cell)
    Quoted.append(Byte == '"' ? 2 : 1, Byte);
  return Quoted + '"';
}

std::string_view withoutByteOrderMark(std::string_view Text) {
  constexpr std::string_view Mark = "\xef\xbb\xbf";
  return Text.substr(Text.starts_with(Mark) ? Mark.size() : 0);
}

std::string_view takeLine(std::string_view &Text) {
  std::string_view Line = Text.substr(0, Text.find('\n'));
  Text.remove_prefix(std::min(Line.size() + 1, Text.size()));
  while (Line.ends_with('\r'))
    Line.remove_suffix(1);
  return Line;
}

std::vector<std::string_view> contentLines(std::string_view Text) {
  std::vector<std::string_view> Lines;
  for (Text = withoutByteOrderMark(Text); !Text.empty();)
    if (llvm::StringRef Line = llvm::StringRef(takeLine(Text)).trim();
        !Line.empty())
      Lines.push_back(Line);
  return Lines;
}

} // namespace llperf
