// Bounds-checked reading, inlined. llvm::DataExtractor makes a call and checks
// an Error for each value, which costs more than the decoding.
#ifndef LLPERF_DWARF_CURSOR_H
#define LLPERF_DWARF_CURSOR_H

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <cstring>
#include <span>

namespace llperf::dwarf {

namespace dw = llvm::dwarf;

using Bytes = std::span<const uint8_t>;

/// After a read past the end, it is failed and at its end, and reads give zero.
class Cursor {
public:
  Cursor(const uint8_t *Position, const uint8_t *End, bool LittleEndian)
      : Position(Position), End(End), LittleEndian(LittleEndian) {}
  Cursor(Bytes Data, uint64_t Offset, bool LittleEndian)
      : Cursor(Data.data(), Data.data() + Data.size(), LittleEndian) {
    skip(Offset);
  }

  const uint8_t *position() const { return Position; }
  size_t remaining() const { return End - Position; }
  bool atEnd() const { return Position == End; }
  bool failed() const { return Failed; }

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

  Bytes take(uint64_t Size) {
    const uint8_t *Start = Position;
    skip(Size);
    return {Start, Position};
  }

  [[gnu::always_inline]] uint8_t byte() {
    if (atEnd()) [[unlikely]]
      return fail();
    return *Position++;
  }

  /// Size is from 1 to 8.
  [[gnu::always_inline]] uint64_t fixed(unsigned Size) {
    const uint8_t *Start = Position;
    // One wide load and a mask spare a branch on the size.
    if (LittleEndian && remaining() >= 8) [[likely]] {
      Position += Size;
      return llvm::support::endian::read64le(Start) &
             (~uint64_t(0) >> (64 - 8 * Size));
    }
    skip(Size);
    return Failed ? 0 : assemble(Start, Size, LittleEndian);
  }

  [[gnu::always_inline]] uint64_t uleb() {
    uint64_t Result = byte();
    if (Result < 0x80) [[likely]]
      return Result;
    Result &= 0x7f;
    for (unsigned Shift = 7;; Shift += 7) {
      uint64_t Next = byte();
      Result |= Shift < 64 ? (Next & 0x7f) << Shift : 0;
      if (Next < 0x80)
        return Result;
    }
  }

  /// In two's complement, so that adding it cannot overflow.
  [[gnu::always_inline]] uint64_t sleb() {
    const uint8_t *Start = Position;
    uint64_t Result = uleb();
    size_t Bits = 7 * (Position - Start);
    return Bits - 1 < 64 ? llvm::SignExtend64(Result, Bits) : Result;
  }

  /// Never null.
  [[gnu::always_inline]] const char *string() {
    const void *Nul = atEnd() ? nullptr : std::memchr(Position, 0, remaining());
    if (!Nul) {
      fail();
      return "";
    }
    const char *Start = reinterpret_cast<const char *>(Position);
    Position = static_cast<const uint8_t *>(Nul) + 1;
    return Start;
  }

  /// The length that opens a unit or table, which also gives its format.
  uint64_t initialLength(dw::DwarfFormat &Format) {
    uint64_t Length = fixed(4);
    Format = Length == dw::DW_LENGTH_DWARF64 ? dw::DWARF64 : dw::DWARF32;
    return Format == dw::DWARF64 ? fixed(8) : Length;
  }

private:
  static uint64_t assemble(const uint8_t *Start, unsigned Size,
                           bool LittleEndian) {
    uint64_t Result = 0;
    for (unsigned I = 0; I < Size; ++I)
      Result = Result << 8 | Start[LittleEndian ? Size - 1 - I : I];
    return Result;
  }

  const uint8_t *Position;
  const uint8_t *End;
  bool LittleEndian;
  bool Failed = false;
};

/// An attribute's value as stored. For an inline string or a block, Data points
/// to it, and Number is a block's size. Form is zero if there is none.
struct Value {
  dw::Form Form = dw::Form(0);
  uint64_t Number = 0;
  const uint8_t *Data = nullptr;

  explicit operator bool() const { return Form != 0; }
};

/// Fails the cursor if the form is unknown.
Value readValue(Cursor &From, dw::Form Form, dw::FormParams Params);

} // namespace llperf::dwarf

#endif
