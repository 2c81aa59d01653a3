#pragma once

#include "Support/ByteCursor.h"

#include <optional>
#include <string>

namespace llperf {

/// Where a field lies in a tracepoint's payload, and what it holds.
struct FieldLayout {
  enum class Kind : uint8_t { Unsigned, Signed, Address, Text, Array };
  enum class Extent : uint8_t {
    Fixed,
    /// The field holds the length and the place of its bytes.
    Dynamic,
    /// Likewise, with the place counted from the field's end.
    Relative,
    /// To the end of the payload.
    Rest,
  };

  std::string Name;
  uint16_t Offset = 0, Size = 0;
  Kind Type = Kind::Unsigned;
  Extent Reach = Extent::Fixed;
  ByteOrder Order;

  bool isNumber() const { return Type <= Kind::Address; }

  /// Nothing if they are not all inside the payload.
  std::optional<std::string_view> bytesIn(std::string_view Payload) const {
    if (size_t(Offset) + Size > Payload.size())
      return std::nullopt;
    return Reach == Extent::Fixed ? Payload.substr(Offset, Size)
                                  : varyingBytesIn(Payload);
  }
  /// These take what bytesIn gave. A field that is no number gives zero.
  int64_t number(std::string_view Value) const;
  std::string rawText(std::string_view Value) const;
  /// Nothing if the payload is too short to hold it.
  std::optional<int64_t> numberIn(Bytes Payload) const {
    const std::optional<std::string_view> Value = bytesIn(
        {reinterpret_cast<const char *>(Payload.data()), Payload.size()});
    return Value ? std::optional(number(*Value)) : std::nullopt;
  }

private:
  std::optional<std::string_view>
  varyingBytesIn(std::string_view Payload) const;
};

/// Appends a payload that has only these fields, and zeros for the others, so
/// that payloads that agree in them are equal. False if one is missing.
bool appendOnly(std::span<const FieldLayout> Fields, std::string_view Payload,
                std::string &Out);

} // namespace llperf
