#include "Requests/Request.h"

#include "Support/BuildId.h"
#include "Support/Lines.h"
#include "Support/Text.h"
#include "Support/TextList.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

using llvm::StringRef;

namespace llperf::requests {

static bool consumeHexPrefix(StringRef &Word) {
  return Word.consume_front("0x") || Word.consume_front("0X");
}

static bool parseNumber(StringRef Word, const Syntax &How, uint64_t &Value) {
  if (How.Rules == Dialect::LlvmSymbolizer && !How.Hex)
    return !Word.getAsInteger(0, Value);
  int Base = consumeHexPrefix(Word) || How.Hex ? 16 : 10;
  auto [End, Failure] = std::from_chars(Word.begin(), Word.end(), Value, Base);
  return Failure == std::errc() && End == Word.end();
}

Request parseSymbol(std::string_view Text) {
  Request Parsed{.Line = Text, .Symbol = Text};
  auto [Name, Offset] = StringRef(Text).rsplit('+');
  if (uint64_t Value = 0;
      !Name.empty() && !Offset.trim().getAsInteger(0, Value)) {
    Parsed.Symbol = Name.rtrim();
    Parsed.Value = Value;
  }
  return Parsed;
}

/// Of a word that is not read as hexadecimal: whether it has the digits a to f,
/// or is padded as by nm, objdump and /proc/kallsyms.
static bool looksHexadecimal(StringRef Word) {
  constexpr size_t MostDigits = 16;
  return Word.size() <= MostDigits && llvm::all_of(Word, llvm::isHexDigit) &&
         (!llvm::all_of(Word, llvm::isDigit) ||
          (Word.starts_with("0") && Word.ltrim('0').size() > 1));
}

/// Spreadsheets may put each cell in quotes.
static StringRef cellText(StringRef Cell) {
  Cell = trimmed(Cell);
  bool IsQuoted = Cell.size() > 1 && Cell.front() == '"' && Cell.back() == '"';
  return IsQuoted ? Cell.drop_front().drop_back() : Cell;
}

/// Reads the address, or the symbol, that Text starts with.
static void parseLocation(StringRef Text, const Syntax &How, Request &Parsed) {
  bool IsNative = How.Rules == Dialect::Native;
  if (IsNative)
    Text = cellText(Text);
  StringRef Word = Text.substr(0, Text.find(' '));
  Parsed.LooksHexadecimal = IsNative && !How.Hex && looksHexadecimal(Word);
  if (Word.empty()) {
    Parsed.Fault = Flaw::NoAddress;
  } else if (parseNumber(Word, How, Parsed.Value)) {
    return;
  } else if (llvm::isDigit(Word.front())) {
    Parsed.Fault = Flaw::NotANumber;
    Parsed.Symbol = Word;
  } else {
    // A C++ name with its parameters has spaces, and so may `main + 4`.
    bool Whole = IsNative && (Text.contains('(') || Text.contains('+'));
    Request Named = parseSymbol(Whole ? Text : Word);
    Parsed.Symbol = Named.Symbol;
    Parsed.Value = Named.Value;
  }
}

/// GNU addr2line takes as many hexadecimal digits as it finds, so nearly every
/// line is an address.
static Request parseForAddr2line(StringRef Line) {
  StringRef Text = trimmed(Line);
  if (!Text.empty() && !llvm::isDigit(Text.front()) &&
      (!llvm::isHexDigit(Text.front()) || Text.contains('+')))
    return parseSymbol(Text);
  Request Parsed{.Line = Line};
  consumeHexPrefix(Text);
  if (std::from_chars(Text.begin(), Text.end(), Parsed.Value, 16).ec ==
      std::errc::result_out_of_range)
    Parsed.Value = UINT64_MAX;
  return Parsed;
}

/// Removes a path, which may be in quotes, from the start of Text.
static StringRef takePath(StringRef &Text, Flaw &Fault) {
  StringRef Path;
  if (Text.starts_with("\"") || Text.starts_with("'")) {
    size_t End = Text.find(Text.front(), 1);
    if (End == StringRef::npos)
      Fault = Flaw::UnclosedQuote;
    Path = Text.slice(1, End);
    Text = Text.substr(Path.size() + 2);
  } else {
    Path = Text.take_until(llvm::isSpace);
    Text = Text.drop_front(Path.size());
  }
  Text = trimmed(Text);
  return Path;
}

static void setBuildId(StringRef Hex, ModuleName &Module, Request &Parsed) {
  if (BuildId::fromHex(Hex))
    Module.HexId = Hex;
  else
    Parsed.Fault = Flaw::BadBuildId;
}

/// `[CODE|DATA|FRAME] [[FILE:|BUILDID:]MODULE] ADDRESS`
static void parseCommand(StringRef Text, const Syntax &How, ModuleName &Module,
                         Request &Parsed) {
  if (Text.consume_front("DATA "))
    Parsed.Asks = Question::Data;
  else if (Text.consume_front("FRAME "))
    Parsed.Asks = Question::Locals;
  else
    Text.consume_front("CODE ");
  Text = trimmed(Text);

  bool IsFile = Text.consume_front("FILE:");
  bool IsId = !IsFile && Text.consume_front("BUILDID:");
  if (IsFile || IsId) {
    Text = trimmed(Text);
    if (Text.starts_with("FILE:") || Text.starts_with("BUILDID:"))
      Parsed.Fault = Flaw::RepeatedPrefix;
    else if (How.ModuleIsGiven)
      Parsed.Fault = Flaw::ModuleNamedTwice;
  }
  if (!How.ModuleIsGiven && Parsed.Fault == Flaw::None) {
    StringRef Name = takePath(Text, Parsed.Fault);
    if (IsId)
      setBuildId(Name, Module, Parsed);
    else
      Module.Path = Name;
  }
  if (Parsed.Fault == Flaw::None)
    parseLocation(Text, How, Parsed);
}

/// `[MODULE<tab>]ADDRESS<tab>...`, with `BUILDID:hex` in any column.
static void parseRow(StringRef Text, const Syntax &How, ModuleName &Module,
                     Request &Parsed) {
  Parsed.IsRow = true;
  auto [First, Rest] = Text.split('\t');
  First = cellText(First);
  StringRef Second = cellText(Rest.split('\t').first);
  uint64_t Ignored = 0;
  bool StartsWithModule =
      !How.ModuleIsGiven || (!parseNumber(First, How, Ignored) &&
                             Second.starts_with_insensitive("0x"));
  if (StartsWithModule && !First.starts_with("BUILDID:"))
    Module.Path = First;
  parseLocation(StartsWithModule ? Second : First, How, Parsed);
  for (StringRef Column : llvm::split(Text, '\t'))
    if (Column = cellText(Column); Column.consume_front("BUILDID:"))
      setBuildId(Column, Module, Parsed);
    else if (Column == "FILEOFFSET")
      Parsed.IsFileOffset = true;
}

Request parseRequest(std::string_view Line, const Syntax &How,
                     ModuleName &Module) {
  Module = {};
  bool IsNative = How.Rules == Dialect::Native;
  if (Line.size() > LongestLine)
    return {.Line = Line.substr(0, LongestLine + 1),
            .Fault = Flaw::Unreadable,
            .IsRow = IsNative &&
                     StringRef(Line).take_front(LongestLine).contains('\t')};
  if (How.Rules == Dialect::Addr2line)
    return parseForAddr2line(Line);
  Request Parsed{.Line = IsNative ? withoutByteOrderMark(Line) : Line};
  StringRef Text = trimmed(Parsed.Line);
  // Nearly every request is no more than this.
  if (How.ModuleIsGiven && (Text.starts_with("0x") || How.Hex) &&
      parseNumber(Text, How, Parsed.Value))
    return Parsed;
  if (Text.empty())
    Parsed.Fault = Flaw::Blank;
  else if (IsNative && whyUnreadable(Text))
    Parsed.Fault = Flaw::Unreadable;
  else if (IsNative && Text.contains('\t'))
    parseRow(Text, How, Module, Parsed);
  else
    parseCommand(IsNative ? Text : StringRef(Line), How, Module, Parsed);
  return Parsed;
}

const char *describeFlaw(const Request &Flawed) {
  switch (Flawed.Fault) {
  case Flaw::None:
  case Flaw::Blank:
    break;
  case Flaw::NoAddress:
    return "no module offset has been specified";
  case Flaw::NotANumber:
    return "expected a number as module offset";
  case Flaw::BadBuildId:
    return "wrong format of build-id";
  case Flaw::RepeatedPrefix:
    return "duplicate input file specification prefix";
  case Flaw::ModuleNamedTwice:
    return "input file has already been specified";
  case Flaw::UnclosedQuote:
    return "unbalanced quotes in input file name";
  case Flaw::Unreadable:
    return whyUnreadable(Flawed.Line);
  }
  return "";
}

} // namespace llperf::requests
