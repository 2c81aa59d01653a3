#pragma once

#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

#include <array>
#include <string>
#include <string_view>

namespace llperf {

/// Writes what a little-endian ByteCursor reads.
struct ByteWriter {
  std::string Bytes;

  template <typename T> ByteWriter &fixed(T Value) {
    std::array<char, sizeof(T)> Stored{};
    llvm::support::endian::write(Stored.data(), Value,
                                 llvm::endianness::little);
    Bytes.append(Stored.data(), Stored.size());
    return *this;
  }
  ByteWriter &uleb(uint64_t Value) {
    Scratch Stored{};
    return append(Stored, llvm::encodeULEB128(Value, Stored.data()));
  }
  /// Value is in two's complement, such as the difference of two addresses.
  ByteWriter &sleb(uint64_t Value) {
    Scratch Stored{};
    return append(Stored, llvm::encodeSLEB128(static_cast<int64_t>(Value),
                                              Stored.data()));
  }
  ByteWriter &cString(std::string_view Text) {
    Bytes.append(Text.substr(0, Text.find('\0'))).push_back('\0');
    return *this;
  }
  /// For `take(uleb())`.
  ByteWriter &sized(std::string_view Data) {
    uleb(Data.size()).Bytes += Data;
    return *this;
  }

private:
  using Scratch = std::array<uint8_t, 10>;

  ByteWriter &append(const Scratch &Stored, unsigned Size) {
    for (unsigned I = 0; I < Size; ++I)
      Bytes.push_back(static_cast<char>(Stored[I]));
    return *this;
  }
};

} // namespace llperf
