// Writes JSON (RFC 8259) straight into a string. llvm::json::OStream has only
// two layouts, and its streams and checks cost more than an address lookup.
#pragma once

#include "Support/Numbers.h"
#include "Support/Text.h"

#include <cmath>
#include <concepts>
#include <optional>
#include <utility>

namespace llperf {

enum class JsonLayout : uint8_t {
  /// `{"a":1,"b":[2,3]}`
  Compact,
  /// `{"a": 1, "b": [2, 3]}`
  Spaced,
  /// A line for each member and element, indented by two for each level.
  Pretty,
};

/// Places the commas, but does not check that keys and brackets pair up. It
/// only appends, so the string may be printed and cleared between any calls.
///
///     Json.object([&] {
///       Json.member("name", "main");
///       Json.key("lines").array(Lines);
///     }).endLine();
class JsonWriter {
public:
  explicit JsonWriter(std::string &Out, JsonLayout Layout = JsonLayout::Compact)
      : Out(Out), Layout(Layout) {}

  /// Name is one of the program's own, and needs no escapes.
  JsonWriter &key(std::string_view Name) {
    startItem();
    Out.append("\"").append(Name);
    // A length that is known spares a call of memcpy.
    isCompact() ? Out.append("\":") : Out.append("\": ");
    Last = Token::Key;
    return *this;
  }
  JsonWriter &escapedKey(std::string_view Name) {
    value(Name);
    Out += isCompact() ? ":" : ": ";
    Last = Token::Key;
    return *this;
  }
  JsonWriter &member(std::string_view Name, const auto &Value) {
    return key(Name).value(Value);
  }

  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter &value(std::string_view Text) {
    startItem();
    appendJsonString(Out, Text);
    return *this;
  }
  template <std::integral T> JsonWriter &value(T Number) {
    if constexpr (std::same_as<T, bool>)
      return raw(Number ? "true" : "false");
    else
      return digits(Number);
  }
  /// The shortest text that reads back the same. JSON has no infinity or NaN,
  /// so those are null.
  JsonWriter &value(double Number) {
    return std::isfinite(Number) ? digits(Number) : null();
  }
  template <typename T> JsonWriter &value(const std::optional<T> &Value) {
    return Value ? value(*Value) : null();
  }
  JsonWriter &null() { return raw("null"); }
  /// `"0x1f"`: many readers hold numbers as doubles, too short for an address.
  JsonWriter &hex(uint64_t Number) {
    startItem();
    appendHex(Out += '"', Number);
    Out += '"';
    return *this;
  }
  /// Text that is JSON already.
  JsonWriter &raw(std::string_view Text) {
    startItem();
    Out += Text;
    return *this;
  }

  JsonWriter &beginObject() { return open('{'); }
  JsonWriter &endObject() { return close('}'); }
  JsonWriter &beginArray() { return open('['); }
  JsonWriter &endArray() { return close(']'); }
  /// Goes on with an array in which another writer has put elements.
  JsonWriter &resumeArray() {
    ++Depth;
    Last = Token::Value;
    return *this;
  }

  JsonWriter &object(auto WriteMembers) {
    beginObject();
    WriteMembers();
    return endObject();
  }
  JsonWriter &array(const auto &Values) {
    beginArray();
    for (const auto &Value : Values)
      value(Value);
    return endArray();
  }
  /// An array with an object for each of Rows, each on a line of its own.
  JsonWriter &objectLines(unsigned Indent, const auto &Rows,
                          auto WriteMembers) {
    beginArray();
    for (const auto &Row : Rows)
      lineBreak(Indent).object([&] { WriteMembers(Row); });
    return endArray();
  }

  /// Puts the next member, element or closing bracket on a new line.
  JsonWriter &lineBreak(unsigned Indent = 0) {
    NextIndent = Indent;
    return *this;
  }
  /// Ends a document. Another may follow, as in JSON Lines.
  void endLine() {
    Out += '\n';
    Last = Token::Start;
  }

private:
  enum class Token : uint8_t { Start, Key, Value };

  bool isCompact() const { return Layout == JsonLayout::Compact; }
  [[gnu::always_inline]] void startItem() {
    const Token Before = std::exchange(Last, Token::Value);
    if (Before == Token::Value)
      Out += ',';
    else if (Before == Token::Key)
      return;
    if (NextIndent || (Layout == JsonLayout::Pretty && Depth > 0))
      startLine();
    else if (Layout == JsonLayout::Spaced && Before == Token::Value)
      Out += ' ';
  }
  void startLine() {
    Out.append("\n").append(NextIndent.value_or(2 * Depth), ' ');
    NextIndent.reset();
  }
  JsonWriter &digits(auto Number) {
    char Text[32];
    return raw({Text, std::to_chars(Text, std::end(Text), Number).ptr});
  }
  JsonWriter &open(char Bracket) {
    startItem();
    Out += Bracket;
    ++Depth;
    Last = Token::Start;
    return *this;
  }
  JsonWriter &close(char Bracket) {
    --Depth;
    if (NextIndent || (Layout == JsonLayout::Pretty && Last == Token::Value))
      startLine();
    Out += Bracket;
    Last = Token::Value;
    return *this;
  }

  std::string &Out;
  JsonLayout Layout;
  Token Last = Token::Start;
  unsigned Depth = 0;
  std::optional<unsigned> NextIndent;
};

} // namespace llperf
