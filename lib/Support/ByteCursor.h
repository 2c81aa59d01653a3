// Bounds-checked reading, inlined. llvm::DataExtractor makes a call and checks
// an Error for each value, which costs more than the decoding.
#pragma once

#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace llperf {

using Bytes = std::span<const uint8_t>;

/// A file's byte order, as it compares with ours.
struct ByteOrder {
  bool Swapped = false;

  bool isBigEndian() const { return Swapped == llvm::sys::IsLittleEndianHost; }
  template <typename T> T load(const void *At) const {
    T Value;
    std::memcpy(&Value, At, sizeof(T));
    return Swapped ? llvm::byteswap(Value) : Value;
  }
  template <typename T> void store(void *At, T Value) const {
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

/// Reads untrusted bytes in order. Once a read runs past the end, it and all
/// later ones give zeros, so one check after several reads is enough.
class ByteCursor {
public:
  ByteCursor(std::string_view Data, bool LittleEndian, uint64_t Start = 0)
      : Position(Data.data()), End(Position + Data.size()),
        Order{LittleEndian != llvm::sys::IsLittleEndianHost} {
    skip(Start);
  }
  ByteCursor(Bytes Data, ByteOrder Order)
      : Position(reinterpret_cast<const char *>(Data.data())),
        End(Position + Data.size()), Order(Order) {}

  bool ok() const { return !Failed; }
  explicit operator bool() const { return !Failed; }
  const char *position() const { return Position; }
  size_t remaining() const { return End - Position; }
  bool atEnd() const { return Position == End; }
  std::string_view rest() const { return {Position, remaining()}; }

  /// Returns zero, as a failed read does.
  uint64_t fail() {
    Failed = true;
    Position = End;
    return 0;
  }

  [[gnu::always_inline]] void skip(uint64_t Size) {
    if (Size > remaining()) [[unlikely]]
      fail();
    else
      Position += Size;
  }

  std::string_view take(uint64_t Size) {
    if (Size > remaining()) [[unlikely]]
      Size = fail();
    Position += Size;
    return {Position - Size, Size};
  }
  Bytes bytes(uint64_t Size) {
    std::string_view Taken = take(Size);
    return {reinterpret_cast<const uint8_t *>(Taken.data()), Taken.size()};
  }
  /// Count entries of Width words each.
  Words words(uint64_t Count, uint64_t Width = 1) {
    uint64_t Total = 0;
    if (__builtin_mul_overflow(Count, Width, &Total) || Total > remaining() / 8)
      Total = fail();
    const auto *Start = reinterpret_cast<const uint8_t *>(Position);
    Position += Total * 8;
    return {Start, Total, Order};
  }

  template <typename T> [[gnu::always_inline]] T read() {
    if (sizeof(T) > remaining()) [[unlikely]]
      return fail();
    Position += sizeof(T);
    return Order.load<T>(Position - sizeof(T));
  }
  [[gnu::always_inline]] uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  int32_t i32() { return read<int32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  /// Size is from 1 to 8.
  [[gnu::always_inline]] uint64_t word(unsigned Size) {
    const char *Start = Position;
    // One wide load and a mask spare a branch on the size.
    if (!Order.isBigEndian() && remaining() >= 8) [[likely]] {
      Position += Size;
      return llvm::support::endian::read64le(Start) &
             (~uint64_t(0) >> (64 - 8 * Size));
    }
    skip(Size);
    return Failed ? 0 : assemble(Start, Size, !Order.isBigEndian());
  }

  [[gnu::always_inline]] uint64_t uleb() {
    uint64_t Result = u8();
    if (Result < 0x80) [[likely]]
      return Result;
    Result &= 0x7f;
    for (unsigned Shift = 7;; Shift += 7) {
      uint64_t Next = u8();
      Result |= Shift < 64 ? (Next & 0x7f) << Shift : 0;
      if (Next < 0x80)
        return Result;
    }
  }

  /// In two's complement, so that adding it cannot overflow.
  [[gnu::always_inline]] uint64_t sleb() {
    const char *Start = Position;
    uint64_t Result = uleb();
    size_t Bits = 7 * (Position - Start);
    return Bits - 1 < 64 ? llvm::SignExtend64(Result, Bits) : Result;
  }

  /// A terminator follows the view, even after a failure, and is stepped over.
  [[gnu::always_inline]] std::string_view cString() {
    const void *Nul = atEnd() ? nullptr : std::memchr(Position, 0, remaining());
    if (!Nul) {
      fail();
      return "";
    }
    std::string_view Text(Position, static_cast<const char *>(Nul));
    Position = Text.data() + Text.size() + 1;
    return Text;
  }
  /// All that is left, up to its first NUL.
  std::string_view finalString() { return paddedString(remaining()); }
  /// A 32-bit size, and that many bytes up to their first NUL.
  std::string_view countedString() { return paddedString(u32()); }

private:
  std::string_view paddedString(uint64_t Size) {
    std::string_view Text = take(Size);
    return Text.substr(0, Text.find('\0'));
  }
  static uint64_t assemble(const char *Start, unsigned Size,
                           bool LittleEndian) {
    uint64_t Result = 0;
    for (unsigned I = 0; I < Size; ++I)
      Result = Result << 8 | uint8_t(Start[LittleEndian ? Size - 1 - I : I]);
    return Result;
  }

  const char *Position;
  const char *End;
  ByteOrder Order;
  bool Failed = false;
};

/// A table of strings, cut after its last terminator so that any offset in it
/// starts a whole string.
inline std::string_view terminated(std::string_view Strings) {
  return Strings.substr(0, Strings.rfind('\0') + 1);
}

} // namespace llperf
