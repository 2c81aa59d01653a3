#include "Support/Demangle.h"

#include "Support/Demanglers.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace llperf {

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

/// `{lambda}` for `{lambda at app.cc:3:16}`, as names from DWARF have it.
static std::string withoutPlaces(StringRef Name) {
  std::string Text;
  for (size_t Open; (Open = Name.find('{')) != StringRef::npos;) {
    Text += Name.take_front(Open + 1);
    Name = Name.drop_front(Open + 1);
    for (const StringRef Kind : {"lambda at ", "unnamed type at "})
      if (Name.starts_with(Kind)) {
        Text += Kind.drop_back(4);
        Name = Name.substr(Name.find("}::"));
      }
  }
  return Text.append(Name);
}

bool hasRustHash(std::string_view Name) {
  StringRef Ending;
  return Name.size() <= LongestMangledName &&
         demangleLegacyRust(Name, NameStyle::Short, Ending);
}

bool isMangledForRuntime(std::string_view Name) {
  return demangleOcaml(Name) || demangleJvm(Name, NameStyle::Short);
}

std::string demangle(std::string_view Name, NameStyle Style, Spelling Manner) {
  if (Style == NameStyle::Mangled || Name.size() > LongestMangledName)
    return std::string(Name);
  if (!looksMangled(Name)) {
    std::optional<std::string> Text = demangleOcaml(Name);
    if (!Text)
      Text = demangleJvm(Name, Style);
    if (Text)
      return std::move(*Text);
    return Style == NameStyle::Short ? withoutPlaces(Name) : std::string(Name);
  }

  // `@plt` or a symbol version.
  StringRef Symbol = Name.substr(0, Name.find('@'));
  std::string_view Version = Name.substr(Symbol.size());

  // Compilers add `.cold`, `.isra.0` or `.llvm.123` to copies of a function.
  StringRef Ending;
  std::optional<std::string> Text = demangleLegacyRust(Symbol, Style, Ending);
  if (!Text) {
    StringRef Base = Symbol.substr(0, Symbol.find('.'));
    Ending = Symbol.drop_front(Base.size());
    Text = Base.starts_with("_R") ? demangleRust(Base)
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
