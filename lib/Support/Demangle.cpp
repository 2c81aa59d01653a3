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

std::string demangle(std::string_view Name, NameStyle Style, Spelling Manner) {
  if (Style == NameStyle::Mangled || !looksMangled(Name) ||
      Name.size() > LongestMangledName)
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
