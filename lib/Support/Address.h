// The three address spaces, as types that do not mix. A mapping turns a
// RuntimeAddress into a FileOffset, and a PT_LOAD turns that into a
// LinkAddress.
#pragma once

#include <compare>
#include <cstdint>
#include <utility>

namespace llperf {

template <typename Space> struct Address {
  uint64_t Value = 0;

  constexpr Address() = default;
  constexpr explicit Address(uint64_t Value) : Value(Value) {}

  constexpr auto operator<=>(const Address &) const = default;
  constexpr Address operator+(uint64_t Bytes) const {
    return Address(Value + Bytes);
  }
  constexpr Address operator-(uint64_t Bytes) const {
    return Address(Value - Bytes);
  }
  constexpr uint64_t operator-(Address Other) const {
    return Value - Other.Value;
  }
  template <typename H> friend H AbslHashValue(H State, Address A) {
    return H::combine(std::move(State), A.Value);
  }
};

using RuntimeAddress = Address<struct RuntimeSpace>;
using FileOffset = Address<struct FileSpace>;
using LinkAddress = Address<struct LinkSpace>;

/// A part of a file, and where a process had it.
struct MappedRange {
  RuntimeAddress Start;
  uint64_t Size = 0;
  FileOffset Offset;
};

} // namespace llperf
