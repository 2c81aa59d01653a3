// Bounds-checked reading, inlined. llvm::DataExtractor makes a call and checks
// an Error for each value, which costs more than the decoding.
#ifndef LLPERF_OBJECT_BYTECURSOR_H
#define LLPERF_OBJECT_BYTECURSOR_H

#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <cstring>
#include <string_view>

namespace llperf {

/// Reads untrusted bytes in order. Once a read runs past the end, it and all
/// later ones give zeros, so one check after several reads is enough.
class ByteCursor {
public:
  ByteCursor(std::string_view Bytes, bool LittleEndian, uint64_t Start = 0)
      : Position(Bytes.data()), End(Position + Bytes.size()),
        LittleEndian(LittleEndian) {
    skip(Start);
  }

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
    const char *Start = Position;
    skip(Size);
    return Failed ? rest() : std::string_view(Start, Size);
  }

  [[gnu::always_inline]] uint8_t u8() {
    if (atEnd()) [[unlikely]]
      return fail();
    return *Position++;
  }

  /// Size is from 1 to 8.
  [[gnu::always_inline]] uint64_t word(unsigned Size) {
    const char *Start = Position;
    // One wide load and a mask spare a branch on the size.
    if (LittleEndian && remaining() >= 8) [[likely]] {
      Position += Size;
      return llvm::support::endian::read64le(Start) &
             (~uint64_t(0) >> (64 - 8 * Size));
    }
    skip(Size);
    return Failed ? 0 : assemble(Start, Size, LittleEndian);
  }

  template <typename T> T read() { return static_cast<T>(word(sizeof(T))); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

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

private:
  static uint64_t assemble(const char *Start, unsigned Size,
                           bool LittleEndian) {
    uint64_t Result = 0;
    for (unsigned I = 0; I < Size; ++I)
      Result = Result << 8 | uint8_t(Start[LittleEndian ? Size - 1 - I : I]);
    return Result;
  }

  const char *Position;
  const char *End;
  bool LittleEndian;
  bool Failed = false;
};

/// A table of strings, cut after its last terminator so that any offset in it
/// starts a whole string.
inline std::string_view terminated(std::string_view Strings) {
  return Strings.substr(0, Strings.rfind('\0') + 1);
}

} // namespace llperf

#endif
