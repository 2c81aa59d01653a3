#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace llperf {

/// Registers are kept in this many slots: the general ones by their DWARF
/// numbers, and then AArch64's VG, the length of an SVE vector. Rules for
/// others are ignored, since no frame's address depends on them.
constexpr uint8_t RegisterCount = 34;
constexpr uint8_t NoRegister = UINT8_MAX;
/// VG's number, for DWARF and for perf.
constexpr uint8_t VectorGranule = 46;

constexpr uint8_t slotOf(uint64_t DwarfNumber) {
  return DwarfNumber < RegisterCount - 1 ? DwarfNumber
         : DwarfNumber == VectorGranule  ? RegisterCount - 1
                                         : NoRegister;
}

/// What unwinding needs to know of a machine. Registers are given by their
/// slots.
struct Architecture {
  uint8_t WordSize;
  uint8_t StackPointer, FramePointer, ProgramCounter;
  /// NoRegister where a call pushes the return address.
  uint8_t LinkRegister = NoRegister;
  /// By perf's number for the register.
  std::span<const uint8_t> SampledRegisters;

  bool hasLinkRegister() const { return LinkRegister != NoRegister; }

  /// Both give null for a machine that we cannot unwind.
  static const Architecture *ofElfMachine(uint16_t Machine);
  /// Name is as from `uname -m`. If it is empty, the registers recorded decide.
  static const Architecture *ofSample(std::string_view Name,
                                      uint64_t RegisterMask, bool Is32Bit);
};

} // namespace llperf
