// What a line of input asks for.
#pragma once

#include <cstdint>
#include <string_view>

namespace llperf::requests {

/// Whose rules apply. Callers of the two older tools rely on how each answers a
/// bad line, and mark the end of an answer with one.
enum class Dialect : uint8_t { Native, LlvmSymbolizer, Addr2line };

enum class Question : uint8_t { Code, Data, Locals };

enum class Flaw : uint8_t {
  None,
  Blank,
  NoAddress,
  NotANumber,
  BadBuildId,
  RepeatedPrefix,
  ModuleNamedTwice,
  UnclosedQuote,
  /// For one of whyUnreadable's reasons.
  Unreadable,
};

/// Its views point into the line.
struct Request {
  /// Without its line end.
  std::string_view Line;
  /// When not empty, Value counts from this symbol.
  std::string_view Symbol;
  uint64_t Value = 0;
  Question Asks = Question::Code;
  Flaw Fault = Flaw::None;
  /// A row of a table, whose answer is one line that starts with it.
  bool IsRow = false;
  bool IsFileOffset = false;
  /// Whether it has no 0x and would be another address under --hex, which is
  /// more likely what was meant.
  bool LooksHexadecimal = false;
};

/// The module that a request names. Both are empty when it names none.
struct ModuleName {
  std::string_view Path;
  std::string_view HexId;

  bool empty() const { return Path.empty() && HexId.empty(); }
  bool operator==(const ModuleName &) const = default;
};

struct Syntax {
  Dialect Rules = Dialect::Native;
  /// Whether a number without 0x is hexadecimal.
  bool Hex = false;
  /// Whether the command line says which module, or process, is meant.
  bool ModuleIsGiven = false;
};

Request parseRequest(std::string_view Line, const Syntax &How,
                     ModuleName &Module);

/// Splits `NAME+0x1f`. Anything else is a name, at offset zero.
Request parseSymbol(std::string_view Text);

/// In llvm-symbolizer's words where it has them.
const char *describeFlaw(const Request &Flawed);

} // namespace llperf::requests
