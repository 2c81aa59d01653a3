// Recognises stack frames in the text of a log, and names them.
#include "Requests/LogFilter.h"

#include "Requests/FrameNamer.h"
#include "Requests/SymbolLookup.h"
#include "Support/Lines.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <climits>

using llvm::StringRef;

namespace llperf::requests {
namespace {

struct LogFrame {
  bool FromKernel = false;
  /// Where the frame's text ends in its line.
  size_t End = 0;
  /// For the kernel, a module's bare name, or nothing.
  ModuleName Module;
  /// When not empty, Value counts from this symbol.
  std::string_view Symbol;
  uint64_t Value = 0;
  /// The kernel gives each symbol's size, which tells namesakes apart.
  uint64_t SymbolSize = 0;
  bool IsReturnAddress = false;
};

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

/// Where a frame's Value counts from.
struct Origin {
  Module *In = nullptr;
  LinkAddress Address;
};

/// The frames of as many lines as one batch can hold.
class FrameCollector {
public:
  FrameCollector(Targets &Modules, const Targets::Handler &Warn)
      : Modules(Modules), Warn(Warn) {}

  void addLine(std::string_view Line);
  /// Text is all the lines that were added.
  void write(std::string_view Text, const Format &How, Workers Threads,
             llvm::raw_ostream &Out);

private:
  struct Insertion {
    const char *At;
    AddressBatch::Index Which;
    /// What the log already calls the frame.
    std::string_view Symbol;
  };

  Origin userOrigin(const LogFrame &Frame);
  Origin kernelOrigin(const LogFrame &Frame);

  Targets &Modules;
  const Targets::Handler &Warn;
  AddressBatch Addresses;
  std::vector<Insertion> Insertions;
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

/// In the order in which they stand in the line.
static std::vector<LogFrame> findLogFrames(std::string_view Line) {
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

Origin FrameCollector::userOrigin(const LogFrame &Frame) {
  const Target &In = Modules.named(Frame.Module);
  if (!In.Opened) {
    if (!In.Error.empty())
      Warn(In.Error);
    return {};
  }
  if (Frame.Symbol.empty())
    return {In.Opened.get(), LinkAddress()};
  // glibc takes its names from the exported symbols.
  auto Places = placesNamed(*In.Opened, Frame.Symbol, NameMatch::Exact);
  if (Places.size() > 1)
    llvm::erase_if(Places, [&](const SymbolEntry *Symbol) {
      return Symbol->Scope == Binding::Local || Frame.Value > Symbol->Size;
    });
  if (Places.size() != 1)
    return {};
  return {In.Opened.get(), Places[0]->Start};
}

/// Nothing in a frame says which kernel wrote it, but a symbol of another build
/// seldom has the same size.
Origin FrameCollector::kernelOrigin(const LogFrame &Frame) {
  // The kernel counts the padding up to the next symbol.
  constexpr uint64_t MostPadding = 63;
  bool HasNamesake = false;
  auto FindIn = [&](const Target &In) -> Origin {
    if (!In.Opened)
      return {};
    auto Places = placesNamed(*In.Opened, Frame.Symbol, NameMatch::Exact);
    HasNamesake |= !Places.empty();
    llvm::erase_if(Places, [&](const SymbolEntry *Symbol) {
      return Frame.SymbolSize - Symbol->Size >
             (Symbol->HasOwnSize ? MostPadding : 0);
    });
    if (Places.size() != 1)
      return {};
    return {In.Opened.get(), Places[0]->Start};
  };

  Origin Found;
  if (Modules.options().namesFile())
    Found = FindIn(Modules.named({"", Frame.Module.HexId}));
  if (!Found.In && !Frame.Module.empty())
    Found = FindIn(
        Modules.open("[" + std::string(Frame.Module.Path) + "]",
                     BuildId::fromHex(Frame.Module.HexId).value_or(BuildId())));
  if (!Found.In && !HasNamesake && Frame.Module.HexId.empty()) {
    const Target &Kernel = Modules.kernel();
    if (!Kernel.Opened)
      Warn(Kernel.Error);
    Found = FindIn(Kernel);
  }
  if (!Found.In && HasNamesake)
    Warn("some kernel frames fit no symbol of their name, so the log may be of "
         "another kernel; name its image with --vmlinux");
  return Found;
}

void FrameCollector::addLine(std::string_view Line) {
  if (Line.size() > LongestLine) {
    Warn(std::string("some of the log is copied without naming its frames: ") +
         whyUnreadable(Line));
    return;
  }
  Line = withoutByteOrderMark(Line);
  for (const LogFrame &Frame : findLogFrames(Line)) {
    Origin From = Frame.FromKernel ? kernelOrigin(Frame) : userOrigin(Frame);
    if (!From.In)
      continue;
    LinkAddress Where =
        From.Address + Frame.Value - (Frame.IsReturnAddress ? 1 : 0);
    Insertions.push_back({Line.data() + Frame.End,
                          Addresses.add(*From.In, Where), Frame.Symbol});
  }
}

static std::string describeFrames(std::span<const ShownFrame> Frames) {
  std::string Text;
  for (const ShownFrame &Frame : Frames) {
    if (!Text.empty())
      Text += " (inlined by)";
    else if (!Frame.Function.empty())
      Text += " in";
    if (!Frame.Function.empty())
      Text += " " + terminalSafe(Frame.Function);
    if (Frame.Line != 0) {
      Text += " at ";
      appendFileAndLine(Text, Frame);
    }
  }
  return Text;
}

void FrameCollector::write(std::string_view Text, const Format &How,
                           Workers Threads, llvm::raw_ostream &Out) {
  resolveFor(How, Addresses, Threads);
  NameCache Names(How.Rules, Addresses.size());
  FrameNamer Namer(How, Names);
  const char *Copied = Text.data();
  std::vector<ShownFrame> Frames;
  for (const Insertion &Each : Insertions) {
    Frames.clear();
    Namer.addFrames(Frames, Addresses[Each.Which]);
    if (Frames[0].Line == 0 && Frames[0].Function == Each.Symbol)
      continue;
    Out << std::string_view(Copied, Each.At) << describeFrames(Frames);
    Copied = Each.At;
  }
  Out << Text.substr(Copied - Text.data());
}

void warnOfUtf16(std::string_view Text, const Targets::Handler &Warn) {
  constexpr std::string_view HexPrefixInUtf16("0\0x\0", 4);
  if (StringRef(Text).contains('\0') &&
      StringRef(Text).contains(HexPrefixInUtf16))
    Warn("the log is in UTF-16, so no frames are found in it; save it as "
         "UTF-8 text");
}

void filterLog(std::string_view Text, Targets &Modules, const Format &How,
               Workers Threads, const Targets::Handler &Warn,
               llvm::raw_ostream &Out) {
  while (!Text.empty()) {
    FrameCollector Frames(Modules, Warn);
    std::string_view Rest = Text;
    while (!Rest.empty() && !Modules.isFull())
      Frames.addLine(takeLine(Rest));
    Frames.write(Text.substr(0, Text.size() - Rest.size()), How, Threads, Out);
    Out.flush();
    Modules.endBatch();
    Text = Rest;
  }
}

} // namespace llperf::requests
