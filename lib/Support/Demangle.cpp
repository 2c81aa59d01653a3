#include "Support/Demangle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ConvertUTF.h"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <optional>
#include <vector>

using llvm::StringRef;

namespace llperf {

/// LLVM's C++ demangler recurses on nested types without a limit.
static constexpr size_t LongestName = 16384;

static std::optional<std::string> takeText(char *Allocated) {
  std::unique_ptr<char, void (*)(void *)> Owner(Allocated, std::free);
  if (!Owner)
    return std::nullopt;
  return Owner.get();
}

/// Appends what `$Code$` stands for in a legacy Rust name.
static bool appendRustEscape(std::string &Out, StringRef Code) {
  static constexpr std::pair<std::string_view, char> Named[] = {
      {"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
      {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};
  for (auto [Name, Meaning] : Named)
    if (Name == std::string_view(Code)) {
      Out += Meaning;
      return true;
    }
  unsigned CodePoint = 0;
  char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *End = Bytes;
  if (!Code.consume_front("u") || Code.getAsInteger(16, CodePoint) ||
      !llvm::ConvertCodePointToUTF8(CodePoint, End))
    return false;
  Out.append(Bytes, End);
  return true;
}

static bool appendRustIdentifier(std::string &Out, StringRef Part) {
  if (Part.starts_with("_$"))
    Part = Part.drop_front();
  while (!Part.empty()) {
    if (Part.consume_front("..")) {
      Out += "::";
    } else if (Part.consume_front("$")) {
      auto [Code, Rest] = Part.split('$');
      if (!appendRustEscape(Out, Code))
        return false;
      Part = Rest;
    } else {
      Out += Part.front();
      Part = Part.drop_front();
    }
  }
  return true;
}

/// Rust's older scheme looks like a nested C++ name whose last part is `h` and
/// 16 hexadecimal digits. Whatever follows the name is left in Ending.
static std::optional<std::string>
demangleLegacyRust(StringRef Name, NameStyle Style, StringRef &Ending) {
  if (!Name.consume_front("_ZN") || !Name.contains("17h"))
    return std::nullopt;
  std::string Out;
  size_t Length = 0;
  while (!Name.consumeInteger(10, Length) && Length <= Name.size()) {
    StringRef Part = Name.take_front(Length);
    Name = Name.drop_front(Length);
    if (Name.consume_front("E")) {
      bool IsHash = Length == 17 && Part.front() == 'h' &&
                    llvm::all_of(Part.drop_front(), llvm::isHexDigit);
      if (!IsHash || Out.empty() || !(Name.empty() || Name.front() == '.'))
        return std::nullopt;
      Ending = Name;
      return Style == NameStyle::Full ? Out + "::" + Part.str() : Out;
    }
    if (!Out.empty())
      Out += "::";
    if (!appendRustIdentifier(Out, Part))
      return std::nullopt;
  }
  return std::nullopt;
}

/// LLVM counts closures as 'lambda', 'lambda0', 'lambda1'; GNU as #1, #2, #3.
static std::string takeOrdinal(StringRef &Text) {
  unsigned Index = 0;
  unsigned Ordinal = Text.consumeInteger(10, Index) ? 1 : Index + 2;
  Text.consume_front("'");
  return "#" + std::to_string(Ordinal) + "}";
}

/// GNU's own demangler cannot leave out parameters, and knows fewer manglings.
static std::string inGnuSpelling(StringRef Text) {
  std::string Out;
  // What follows each parenthesis that is still open.
  std::vector<std::string> Closers;
  while (!Text.empty()) {
    if (Text.consume_front("'lambda")) {
      Out += "{lambda";
      std::string Ordinal = takeOrdinal(Text);
      size_t Parameters = std::min(Text.find('('), Text.size() - 1) + 1;
      Out += Text.take_front(Parameters);
      Text = Text.substr(Parameters);
      Closers.push_back(std::move(Ordinal));
      continue;
    }
    if (Text.consume_front("'unnamed")) {
      Out += "{unnamed type" + takeOrdinal(Text);
      continue;
    }
    char Next = Text.front();
    Text = Text.drop_front();
    if ((Next == '<' || Next == '>') && Out.ends_with(Next)) {
      bool IsShift = StringRef(Out).drop_back().ends_with("operator") &&
                     (Text.empty() ||
                      !(llvm::isAlnum(Text.front()) || Text.front() == '_'));
      if (!IsShift)
        Out += ' ';
    }
    Out += Next;
    if (Next == '(') {
      Closers.emplace_back();
    } else if (Next == ')' && !Closers.empty()) {
      Out += Closers.back();
      Closers.pop_back();
    }
  }
  return Out;
}

static std::optional<std::string> demangleCpp(StringRef Name, NameStyle Style,
                                              Spelling Manner) {
  std::optional<std::string> Text = takeText(
      llvm::itaniumDemangle(Name, /*ParseParams=*/Style == NameStyle::Full));
  if (Manner == Spelling::Llvm)
    return Text;
  if (Text)
    return inGnuSpelling(*Text);
  // LLVM rejects some dependent names in signatures, as GCC mangles them.
  return takeText(
      abi::__cxa_demangle(Name.str().c_str(), nullptr, nullptr, nullptr));
}

static void appendEnding(std::string &Out, StringRef Ending, Spelling Manner) {
  if (Manner == Spelling::Llvm) {
    Out.append(" (").append(Ending).append(")");
    return;
  }
  // In `.isra.0.cold`, a number belongs to the word before it.
  for (StringRef Part : llvm::split(Ending.drop_front(), '.')) {
    if (Out.ends_with(']') && llvm::all_of(Part, llvm::isDigit))
      Out.pop_back();
    else
      Out += " [clone ";
    Out.append(".").append(Part).append("]");
  }
}

std::string demangle(std::string_view Name, NameStyle Style, Spelling Manner) {
  if (Style == NameStyle::Mangled || !looksMangled(Name) ||
      Name.size() > LongestName)
    return std::string(Name);

  // `@plt` or a symbol version.
  StringRef Symbol = Name.substr(0, Name.find('@'));
  std::string_view Version = Name.substr(Symbol.size());

  // Compilers add `.cold`, `.isra.0` or `.llvm.123` to copies of a function.
  StringRef Ending;
  std::optional<std::string> Text = demangleLegacyRust(Symbol, Style, Ending);
  if (!Text) {
    StringRef Base = Symbol.substr(0, Symbol.find('.'));
    Ending = Symbol.drop_front(Base.size());
    Text = Base.starts_with("_R") ? takeText(llvm::rustDemangle(Base))
                                  : demangleCpp(Base, Style, Manner);
  }
  if (!Text)
    return std::string(Name);
  if (Style == NameStyle::Full && !Ending.empty())
    appendEnding(*Text, Ending, Manner);
  Text->append(Version);
  return std::move(*Text);
}

} // namespace llperf
