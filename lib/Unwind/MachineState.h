// The registers and the stack that a sample captured.
#pragma once

#include "Unwind/Architecture.h"

#include "llvm/Support/Endian.h"

#include <array>
#include <optional>

namespace llperf {

/// By slots.
class RegisterFile {
public:
  std::optional<uint64_t> get(uint64_t Register) const {
    if (Register >= RegisterCount || !(Known >> Register & 1))
      return std::nullopt;
    return Values[Register];
  }
  void set(uint8_t Register, std::optional<uint64_t> Value) {
    Values[Register] = Value.value_or(0);
    Known = (Known & ~(1ULL << Register)) | uint64_t(Value.has_value())
                                                << Register;
  }
  void forget(uint64_t Mask) { Known &= ~Mask; }

private:
  std::array<uint64_t, RegisterCount> Values{};
  uint64_t Known = 0;
};

/// A copy of the stack, from the stack pointer up.
class StackCopy {
public:
  /// Room is what the kernel could have filled, of which Bytes is the start.
  StackCopy(uint64_t Start, std::span<const uint8_t> Bytes, uint64_t Room)
      : Start(Start), Bytes(Bytes), Room(Room) {}

  uint64_t start() const { return Start; }

  /// Size is 1 to 8.
  std::optional<uint64_t> read(uint64_t Address, uint8_t Size) {
    uint64_t Offset = Address - Start;
    if (Offset >= Bytes.size() || Size > Bytes.size() - Offset) [[unlikely]] {
      RanOut |= Offset < LargestStack && Offset + Size > Room;
      return std::nullopt;
    }
    if (Size == 8) [[likely]]
      return llvm::support::endian::read64le(&Bytes[Offset]);
    uint64_t Value = 0;
    for (unsigned Byte = 0; Byte < Size; ++Byte)
      Value |= uint64_t(Bytes[Offset + Byte]) << (8 * Byte);
    return Value;
  }

  /// Whether a read failed that a larger copy would have served.
  bool ranOut() const { return RanOut; }

private:
  /// An address further above the stack pointer is taken for junk.
  static constexpr uint64_t LargestStack = 8 << 20;

  uint64_t Start;
  std::span<const uint8_t> Bytes;
  uint64_t Room;
  bool RanOut = false;
};

} // namespace llperf
