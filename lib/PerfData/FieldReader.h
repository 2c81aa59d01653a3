#ifndef LLPERF_PERFDATA_FIELDREADER_H
#define LLPERF_PERFDATA_FIELDREADER_H

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace llperf {

using Bytes = std::span<const uint8_t>;

/// A recording's byte order.
struct ByteOrder {
  bool Swapped = false;

  bool isBigEndian() const {
    return Swapped == (llvm::endianness::native == llvm::endianness::little);
  }
  template <typename T> T load(const uint8_t *At) const {
    T Value;
    std::memcpy(&Value, At, sizeof(T));
    return Swapped ? llvm::byteswap(Value) : Value;
  }
  template <typename T> void store(uint8_t *At, T Value) const {
    Value = Swapped ? llvm::byteswap(Value) : Value;
    std::memcpy(At, &Value, sizeof(T));
  }
  /// A word of C bit-fields, with the first field in the lowest bit.
  uint64_t bitFields(uint64_t Word) const {
    return isBigEndian() ? llvm::reverseBits(Word) : Word;
  }
};

/// Unaligned 64-bit words inside a record.
struct Words {
  const uint8_t *Data = nullptr;
  size_t Count = 0;
  ByteOrder Order;

  uint64_t operator[](size_t Index) const {
    return Order.load<uint64_t>(Data + Index * 8);
  }
};

/// Reads fields in turn. Past the end it gives zeros and ok() turns false, so
/// a caller checks once, after the last field.
class FieldReader {
public:
  FieldReader(Bytes Data, ByteOrder Order)
      : Next(Data.data()), Left(Data.size()), Order(Order) {}

  bool ok() const { return Ok; }
  size_t remaining() const { return Left; }

  Bytes bytes(uint64_t Size) {
    if (Size > Left) {
      Ok = false;
      Left = 0;
      return {};
    }
    Bytes Taken(Next, Size);
    Next += Size;
    Left -= Size;
    return Taken;
  }
  void skip(uint64_t Size) { bytes(Size); }

  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  int32_t i32() { return read<int32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  /// Count entries of Width words each.
  Words words(uint64_t Count, uint64_t Width = 1) {
    uint64_t Total = 0;
    bool Huge = __builtin_mul_overflow(Count, Width, &Total) || Total > Left;
    Bytes Taken = bytes(Huge ? UINT64_MAX : Total * 8);
    return {Taken.data(), Taken.size() / 8, Order};
  }

  std::string_view text(uint64_t Size) {
    Bytes Taken = bytes(Size);
    return {reinterpret_cast<const char *>(Taken.data()), Taken.size()};
  }
  /// A field of Size bytes, up to its first NUL.
  std::string_view paddedString(uint64_t Size) {
    std::string_view Text = text(Size);
    return Text.substr(0, Text.find('\0'));
  }
  /// Up to a NUL, which is read too.
  std::string_view terminatedString() {
    std::string_view Text = FieldReader(*this).finalString();
    skip(Text.size() + 1);
    return Text;
  }
  std::string_view finalString() { return paddedString(Left); }
  std::string_view countedString() { return paddedString(u32()); }

private:
  template <typename T> T read() {
    Bytes Taken = bytes(sizeof(T));
    return Taken.empty() ? 0 : Order.load<T>(Taken.data());
  }

  const uint8_t *Next;
  size_t Left;
  ByteOrder Order;
  bool Ok = true;
};

} // namespace llperf

#endif
