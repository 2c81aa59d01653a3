#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace llperf {

/// The general registers of every supported machine have DWARF numbers below
/// this. Rules for others are ignored, since no frame's address depends on
/// them.
constexpr uint8_t RegisterCount = 33;
constexpr uint8_t NoRegister = UINT8_MAX;

/// What unwinding needs to know of a machine. Registers have DWARF's numbers.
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
