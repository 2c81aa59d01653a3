// What a tracepoint recorded with a sample, as text.
#pragma once

#include "Support/Id.h"

#include <string>

namespace llperf {

/// One value of one field, which payloads share.
struct FieldValue {
  std::string Name;
  /// As the event prints it, such as `GFP_KERNEL`.
  std::string Text;
  /// As it was recorded, such as `3264`; empty where that is the same.
  std::string Raw;
  /// Zero for a string or an array.
  int64_t Number = 0;

  bool operator==(const FieldValue &) const = default;
  template <typename H> friend H AbslHashValue(H State, const FieldValue &V) {
    return H::combine(std::move(State), V.Name, V.Text, V.Number);
  }
};
using FieldValueId = Id<FieldValue>;

/// As much of a tracepoint's data as the query asked for.
struct Payload {
  /// All of it, as the event prints it.
  std::string Text;
  std::vector<FieldValueId> Fields;

  bool operator==(const Payload &) const = default;
  template <typename H> friend H AbslHashValue(H State, const Payload &P) {
    return H::combine(std::move(State), P.Text, P.Fields);
  }
};
using PayloadId = Id<Payload>;

/// False for the fields that every tracepoint has, and for arrays' elements.
inline bool isOwnField(std::string_view Name) {
  return !Name.starts_with("common_") && !Name.ends_with(']');
}

/// What a field weighs. Negative values are errors, and weigh nothing.
inline uint64_t weightOf(int64_t Number) { return Number < 0 ? 0 : Number; }

} // namespace llperf
