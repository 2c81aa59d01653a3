// Rust has two schemes. In v0 (RFC 2603), `_RNvC3app4main` is `app::main`: each
// letter is a tag that says what follows, and `B` repeats an earlier part. LLVM
// prints these, once we have measured them. The legacy scheme,
// `_ZN3app4main17h0123456789abcdefE`, is decoded here.
#include "Support/Demanglers.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ConvertUTF.h"

using llvm::StringRef;

namespace llperf {
namespace {

/// Adds up the bytes of a v0 name, with each reference to an earlier part of it
/// counted as that part, until there are LargestDemangledName.
class SizeCheck {
public:
  /// Name follows `_R`.
  explicit SizeCheck(StringRef Name) : Rest(Name), Known(Name.size() + 1) {}

  /// The second term is the crate that instantiated the first.
  bool passes() { return term(0) && (Rest.empty() || term(0)); }

private:
  /// What a reference may point at. Its size is zero until it has ended.
  struct Part {
    uint32_t Size : 31 = 0;
    bool IsConstant : 1 = false;
  };

  /// What follows a tag, in the letters of field().
  static const char *fieldsAfter(char Tag) {
    switch (Tag) {
      // clang-format off
    case 'C':           return "si";    // A crate.
    case 'N':           return "-tsi";  // A nested name.
    case 'M':           return "stt";   // <T>
    case 'X':           return "sttt";  // <T as Trait>, in an impl.
    case 'Y':           return "tt";    // <T as Trait>
    case 'I': case 'T': return "*";     // Generic arguments, or a tuple.
    case 'A':           return "tc";    // An array.
    case 'K':           return "c";     // A constant.
    case 'L':           return "n";     // A lifetime.
    case 'R': case 'Q': return "lt";    // References.
    case 'P': case 'O':
    case 'S':           return "t";     // Pointers and slices.
    case 'F':           return "ga*t";  // A function's type.
    case 'D':           return "gdl";   // dyn Trait
    default:            return llvm::isLower(Tag) ? "" : nullptr;
      // clang-format on
    }
  }

  bool field(char Kind, unsigned Depth) {
    switch (Kind) {
    case 't':
      return term(Depth);
    case '*':
      return untilEnd([&] { return term(Depth); });
    case 'c':
      return constant();
    case 'i':
      return identifier();
    case '-':
      return skip(1);
    case 'n':
      return number();
    case 's': // An optional disambiguator.
      return !Rest.consume_front("s") || number();
    case 'l': // An optional lifetime.
      return !Rest.consume_front("L") || number();
    case 'g': // An optional count of lifetimes, which are all printed.
      return !Rest.consume_front("G") || (number() && spend(LastNumber));
    case 'a': // `unsafe`, and the calling convention.
      Rest.consume_front("U");
      return !Rest.consume_front("K") || Rest.consume_front("C") ||
             identifier();
    default: // 'd': traits, each with its associated types.
      return untilEnd([&] {
        return (!Rest.consume_front("p") || identifier()) && term(Depth);
      });
    }
  }

  /// A path, a type or a generic argument.
  bool term(unsigned Depth) {
    return part(/*IsConstant=*/false, [&] {
      const char *Field = Rest.empty() ? nullptr : fieldsAfter(Rest.front());
      if (Depth > DeepestName || !Field || !skip(1))
        return false;
      while (*Field && field(*Field, Depth + 1))
        ++Field;
      return !*Field;
    });
  }

  /// A placeholder, or else a type's letter and hexadecimal digits.
  bool constant() {
    return part(/*IsConstant=*/true,
                [&] { return Rest.consume_front("p") || number(); });
  }

  /// Steps over a reference, or else over what Walk does, and notes its size.
  template <typename WalkFn> bool part(bool IsConstant, WalkFn Walk) {
    size_t Start = Known.size() - 1 - Rest.size(), Before = BytesLeft;
    if (!(Rest.consume_front("B") ? reference(IsConstant) : Walk()))
      return false;
    Known[Start] = {uint32_t(Before - BytesLeft + 1), IsConstant};
    return true;
  }

  bool reference(bool IsConstant) {
    if (!number() || LastNumber >= Known.size())
      return false;
    Part Target = Known[LastNumber];
    return Target.Size != 0 && Target.IsConstant == IsConstant &&
           spend(Target.Size);
  }

  template <typename WalkFn> bool untilEnd(WalkFn Walk) {
    while (!Rest.consume_front("E"))
      if (!Walk())
        return false;
    return true;
  }

  bool identifier() {
    Rest.consume_front("u"); // Punycode.
    size_t Length = 0;
    if (!Rest.consume_front("0") && Rest.consumeInteger(10, Length))
      return false;
    Rest.consume_front("_");
    return skip(Length);
  }

  /// In base 62 and counted from one, before `_`. With no digits, zero.
  bool number() {
    StringRef Digits = Rest.substr(0, Rest.find('_'));
    LastNumber = 0;
    for (char Digit : Digits)
      LastNumber =
          LastNumber * 62 + (llvm::isDigit(Digit)   ? Digit - '0'
                             : llvm::isLower(Digit) ? Digit - 'a' + 10
                                                    : Digit - 'A' + 36);
    LastNumber += !Digits.empty();
    return skip(Digits.size() + 1);
  }

  bool skip(size_t Size) {
    if (Size > Rest.size())
      return false;
    Rest = Rest.drop_front(Size);
    return spend(Size);
  }

  bool spend(uint64_t Size) {
    if (Size > BytesLeft)
      return false;
    BytesLeft -= Size;
    return true;
  }

  StringRef Rest;
  /// By where they start.
  llvm::SmallVector<Part, 512> Known;
  uint64_t LastNumber = 0;
  size_t BytesLeft = LargestDemangledName;
};

} // namespace

std::optional<std::string> demangleRust(StringRef Name) {
  if (!SizeCheck(Name.drop_front(2)).passes())
    return std::nullopt;
  return takeText(llvm::rustDemangle(Name));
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

std::optional<std::string> demangleLegacyRust(StringRef Name, NameStyle Style,
                                              StringRef &Ending) {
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

} // namespace llperf
