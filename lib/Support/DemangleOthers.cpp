// The two further schemes that perf demangles.
//
// OCaml writes `caml`, then the path of modules with `__` for each dot, and `$`
// with two hexadecimal digits for any character that a symbol cannot hold.
//
// perf's agent for the JVM writes a class's descriptor, a method's name and its
// descriptor: `Ljava/lang/String;indexOf([CI)I`. See section 4.3 of The Java
// Virtual Machine Specification.
#include "Support/Demanglers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace llperf {

std::optional<std::string> demangleOcaml(StringRef Name) {
  if (!Name.consume_front("caml") || Name.empty() || !llvm::isUpper(Name[0]))
    return std::nullopt;
  std::string Text;
  while (!Name.empty()) {
    uint8_t Byte = Name[0];
    const bool IsDot = Name.starts_with("__");
    const bool IsEscape = Byte == '$' && Name.size() > 2 &&
                          llvm::tryGetHexFromNibbles(Name[1], Name[2], Byte);
    Text += IsDot ? '.' : char(Byte);
    Name = Name.drop_front(IsDot ? 2 : IsEscape ? 3 : 1);
  }
  return Text;
}

/// Removes a descriptor from the start of Rest. Empty if none is there.
static std::string takeJvmType(StringRef &Rest) {
  std::string Brackets;
  while (Rest.consume_front("["))
    Brackets += "[]";
  const size_t End = Rest.starts_with("L") ? Rest.find(';') : 0;
  if (End >= Rest.size())
    return "";
  std::string Type = llvm::StringSwitch<StringRef>(Rest.take_front())
                         .Case("B", "byte")
                         .Case("C", "char")
                         .Case("D", "double")
                         .Case("F", "float")
                         .Case("I", "int")
                         .Case("J", "long")
                         .Case("S", "short")
                         .Case("V", "void")
                         .Case("Z", "boolean")
                         .Default(Rest.slice(1, End))
                         .str();
  Rest = Rest.drop_front(End + 1);
  std::ranges::replace(Type, '/', '.');
  return Type.empty() ? "" : Type + Brackets;
}

std::optional<std::string> demangleJvm(StringRef Name, NameStyle Style) {
  std::string Text = Name.starts_with("L") ? takeJvmType(Name) : "";
  auto [Method, Rest] = Name.split('(');
  if (Text.empty() || Method.empty())
    return std::nullopt;
  // As in perf, no dot comes before `<init>`.
  Text.append(Method.starts_with("<") ? "" : ".").append(Method) += '(';
  for (const char *Comma = ""; !Rest.consume_front(")"); Comma = ", ") {
    const std::string Parameter = takeJvmType(Rest);
    if (Parameter.empty())
      return std::nullopt;
    Text.append(Comma).append(Parameter);
  }
  const std::string Result = takeJvmType(Rest);
  if (Result.empty() || !Rest.empty())
    return std::nullopt;
  return (Style == NameStyle::Full ? Result + " " : "") + Text + ")";
}

} // namespace llperf
