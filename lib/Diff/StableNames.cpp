#include "Diff/StableNames.h"

#include "Support/Demangle.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace llperf {
namespace {

constexpr StringRef Digits = "0123456789";
constexpr StringRef HexDigits = "0123456789abcdef";

bool consistsOf(StringRef Text, StringRef Letters) {
  return !Text.empty() && Text.ltrim(Letters).empty();
}

/// Name itself if it has none. Go's names hold dots too, so only the endings
/// that compilers are known to add count.
StringRef withoutLastEnding(StringRef Name) {
  static constexpr StringRef Numbered[] = {
      "cold", "isra",   "constprop", "part",        "lto_priv",   "clone",
      "llvm", "__uniq", "__part",    "specialized", "localalias", "memprof"};
  const auto [Rest, Last] = Name.rsplit('.');
  if (Last == "cold" || Last == "localalias")
    return Rest;
  if (!consistsOf(Last, Digits))
    return Name;
  const auto [Function, Kind] = Rest.rsplit('.');
  if (Kind.empty())
    return Rest;
  return llvm::is_contained(Numbered, Kind) ? Function : Name;
}

StringRef withoutEndings(StringRef Name) {
  for (;;) {
    const StringRef Shorter = withoutLastEnding(Name);
    if (Shorter.empty() || Shorter.size() == Name.size())
      return Name;
    Name = Shorter;
  }
}

/// A PLT stub is not its function, and a Go name may hold a module's version.
StringRef withoutVersion(StringRef Name) {
  const auto [Function, Version] = Name.split('@');
  const bool IsVersion = !Function.empty() && !Version.ltrim('@').empty() &&
                         llvm::isUpper(Version.ltrim('@').front());
  return IsVersion ? Function : Name;
}

/// V8 writes `JS:*name`, .NET `name[OptimizedTier1]`, and the JVM puts a number
/// and an address in the name of a lambda's class.
std::string withoutTier(StringRef Name) {
  static constexpr StringRef V8Kinds[] = {
      "JS", "LazyCompile", "Function", "InterpretedFunction", "Script", "Eval"};
  if (const auto [Kind, Rest] = Name.split(':');
      !Rest.empty() && llvm::is_contained(V8Kinds, Kind))
    return "JS:" + Rest.ltrim("~^+*'").str();

  if (const auto [Method, Tier] = Name.rsplit('[');
      Method.ends_with(")") && Tier.ends_with("]") &&
      (Tier.contains("Tier") || Tier.contains_insensitive("jit") ||
       Tier == "Optimized]"))
    return Method.str();

  constexpr StringRef Lambda = "$$Lambda";
  if (auto [Class, Rest] = Name.split(Lambda); !Rest.empty()) {
    Rest = Rest.ltrim('$').ltrim(Digits);
    if (Rest.consume_front("/0x") || Rest.consume_front(".0x"))
      return (Class + Lambda + Rest.ltrim(HexDigits)).str();
  }
  return Name.str();
}

/// `JS:f /src/a.js:3:14` and `py::f:/src/a.py` keep the function and file name.
std::string withoutPlace(StringRef Name) {
  while (consistsOf(Name.rsplit(':').second, Digits))
    Name = Name.rsplit(':').first;
  const size_t Folder = Name.find('/');
  if (Folder == StringRef::npos)
    return Name.str();
  return (Name.take_front(Folder) + Name.rsplit('/').second).str();
}

} // namespace

StableFunction stableFunction(std::string_view Name, bool IsJit) {
  StableFunction Stable;
  if (IsJit && !looksMangled(Name)) {
    Stable.Exact = Stable.Plain = withoutTier(Name);
    Stable.Loose = withoutPlace(Stable.Plain);
    return Stable;
  }
  Stable.Plain = withoutEndings(withoutVersion(Name));
  Stable.Loose = demangle(Stable.Plain, NameStyle::Short);
  Stable.Exact = hasRustHash(Stable.Plain)
                     ? Stable.Loose
                     : demangle(Stable.Plain, NameStyle::Full);
  return Stable;
}

std::string_view stableObject(std::string_view Name) {
  // `perf inject --jit` writes a file for each function.
  StringRef Numbers = Name;
  const bool IsInjected = Numbers.consume_front("jitted-") &&
                          Numbers.consume_back(".so") &&
                          consistsOf(Numbers, "0123456789-");
  return IsInjected || Name.starts_with(JitObject) ? JitObject : Name;
}

std::string_view libraryStem(std::string_view Name) {
  if (!Name.ends_with(".so") && !StringRef(Name).contains(".so."))
    return {};
  StringRef Stem = StringRef(Name).split('.').first;
  // A version, or the hash that Cargo adds.
  constexpr size_t ShortestHash = 8;
  if (const auto [Rest, Last] = Stem.rsplit('-');
      Last.size() >= ShortestHash && consistsOf(Last, HexDigits))
    Stem = Rest;
  return Stem.rtrim(Digits).rtrim('-');
}

std::string stableEvent(std::string_view Name) {
  const size_t Mark = Name.find_last_of(":/");
  StringRef Base = Name, Modifiers;
  if (Mark != StringRef::npos &&
      Base.substr(Mark + 1).ltrim("ukhIGHpPSDWeb").empty()) {
    Modifiers = Base.substr(Mark + 1);
    Base = Base.take_front(Mark);
  }
  std::string Stable = Base == "cpu-cycles" ? "cycles" : Base.str();
  Stable += ':';
  for (const char Counted : {'u', 'k', 'h', 'I', 'G'})
    if (Modifiers.contains(Counted))
      Stable += Counted;
  return Stable;
}

} // namespace llperf
