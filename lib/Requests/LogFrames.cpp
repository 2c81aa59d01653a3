#include "Requests/LogFrames.h"

#include "Support/BuildId.h"

#include "llvm/ADT/StringExtras.h"

#include <climits>
#include <optional>

using llvm::StringRef;

namespace llperf::requests {
namespace {

/// A hexadecimal number, and the text of its line on each side.
struct Number {
  StringRef Before, After;
  uint64_t Value = 0;
};

/// What a pattern makes of a number: the frame, and the text after it.
struct Match {
  LogFrame Frame;
  StringRef After;
};

} // namespace

template <typename Test> static StringRef lastWhile(StringRef Text, Test Fits) {
  size_t Start = Text.size();
  while (Start > 0 && Fits(Text[Start - 1]))
    --Start;
  return Text.drop_front(Start);
}

static bool isSymbolCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '.' || C == '$';
}

static bool consumeHex(StringRef &Text, uint64_t &Value) {
  return Text.consume_front("0x") && !Text.consumeInteger(16, Value);
}

/// The path that Text ends with. glibc does not quote it, so it is taken to
/// have spaces only if it fills the line and its last word is no whole path.
static StringRef lastPath(StringRef Text) {
  auto IsRooted = [](StringRef Path) {
    return Path.starts_with("/") || Path.starts_with("./") ||
           Path.starts_with("../");
  };
  StringRef Word = lastWhile(Text, [](char C) {
    return !llvm::isSpace(C) && !StringRef("\"'`()[]<>=:,|").contains(C);
  });
  Text = Text.ltrim();
  return !IsRooted(Word) && IsRooted(Text) && !Text.contains(':') ? Text : Word;
}

/// `app(+0x11b8)[0x55e1]` and `app(main+0x9) [0x55e1]`
static std::optional<Match> matchGlibcOffset(Number At) {
  uint64_t Ignored = 0;
  if (!At.Before.consume_back("+") ||
      !(At.After.consume_front(")[") || At.After.consume_front(") [")) ||
      !consumeHex(At.After, Ignored) || !At.After.consume_front("]"))
    return std::nullopt;
  StringRef Symbol = lastWhile(At.Before, isSymbolCharacter);
  At.Before = At.Before.drop_back(Symbol.size());
  if (!At.Before.consume_back("("))
    return std::nullopt;
  return Match{{.Module = {lastPath(At.Before)},
                .Symbol = Symbol,
                .Value = At.Value,
                .IsReturnAddress = true},
               At.After};
}

/// `app[0x40116e]` and `app() [0x40116e]`, of a program at a fixed address.
static std::optional<Match> matchGlibcAddress(Number At) {
  // Nothing is mapped this low, so `table[0x10]` is an index.
  constexpr uint64_t LowestCode = 0x1000;
  if (!At.Before.consume_back("[") || !At.After.consume_front("]") ||
      At.Value < LowestCode)
    return std::nullopt;
  if (!At.Before.consume_back("() "))
    At.Before.consume_back("()");
  StringRef Path = lastPath(At.Before);
  if (Path.empty())
    return std::nullopt;
  return Match{{.Module = {Path}, .Value = At.Value, .IsReturnAddress = true},
               At.After};
}

/// `(app+0x116c34) (BuildId: 5f1c)`
static std::optional<Match> matchSanitizer(Number At) {
  if (!At.Before.consume_back("+") || !At.After.consume_front(")"))
    return std::nullopt;
  size_t Open = At.Before.rfind('(');
  if (Open == StringRef::npos)
    return std::nullopt;
  // A folder's name may have parentheses of its own.
  if (size_t Root = At.Before.rfind("(/");
      At.Before.substr(Open).contains(')') && Root != StringRef::npos)
    Open = Root;
  Match Found{{.Module = {At.Before.substr(Open + 1)}, .Value = At.Value},
              At.After};
  if (At.After.consume_front(" (BuildId: ")) {
    StringRef Id = At.After.take_while(llvm::isHexDigit);
    Found.After = At.After.drop_front(Id.size());
    // A frame whose id is cut short cannot be trusted to any file.
    if (!Found.After.consume_front(")") || !BuildId::fromHex(Id))
      return std::nullopt;
    Found.Frame.Module.HexId = Id;
  }
  return Found;
}

/// `name+0x1f/0x80 [module]`
static std::optional<Match> matchKernel(Number At) {
  LogFrame Frame{.FromKernel = true, .Value = At.Value};
  if (!At.Before.consume_back("+") || !At.After.consume_front("/") ||
      !consumeHex(At.After, Frame.SymbolSize))
    return std::nullopt;
  Frame.Symbol = lastWhile(At.Before, isSymbolCharacter);
  if (Frame.Symbol.empty())
    return std::nullopt;
  // All but the faulting instruction, by each architecture's name for it.
  Frame.IsReturnAddress = At.Value > 0;
  for (const char *Label : {"IP: ", "NIP ", "pc : ", "PC is at ", "WARNING: "})
    if (At.Before.contains(Label))
      Frame.IsReturnAddress = false;
  if (StringRef Rest = At.After; Rest.consume_front(" [")) {
    // The name may be followed by the module's build id.
    StringRef Inside = Rest.take_front(Rest.find(']'));
    auto [Name, Id] = Inside.split(' ');
    if (Inside.size() < Rest.size() && !Name.empty() &&
        llvm::all_of(Name, isSymbolCharacter)) {
      Frame.Module.Path = Name;
      if (BuildId::fromHex(Id))
        Frame.Module.HexId = Id;
      At.After = Rest.drop_front(Inside.size() + 1);
    }
  }
  return Match{Frame, At.After};
}

std::vector<LogFrame> findLogFrames(std::string_view Line) {
  std::vector<LogFrame> Frames;
  size_t LastEnd = 0;
  for (size_t Start = Line.find("0x", 1); Start != std::string_view::npos;
       Start = Line.find("0x", std::max(Start + 2, LastEnd))) {
    if (Line[Start - 1] != '+' && Line[Start - 1] != '[')
      continue;
    // Looking only so far keeps a huge line from taking quadratic time.
    Number At{StringRef(Line).slice(LastEnd, Start).take_back(PATH_MAX),
              Line.substr(Start, PATH_MAX)};
    if (!consumeHex(At.After, At.Value))
      continue;
    for (auto *Pattern :
         {matchGlibcOffset, matchGlibcAddress, matchSanitizer, matchKernel})
      if (std::optional<Match> Found = Pattern(At)) {
        LastEnd = Found->Frame.End = Found->After.data() - Line.data();
        Frames.push_back(Found->Frame);
        break;
      }
  }
  return Frames;
}

} // namespace llperf::requests
