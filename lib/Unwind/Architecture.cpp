#include "Unwind/Architecture.h"

#include "llvm/BinaryFormat/ELF.h"

#include <array>

namespace llperf {
namespace {

constexpr uint8_t None = NoRegister;

// perf's order: ax bx cx dx si di bp sp ip, flags and six segments, r8 to r15.
constexpr std::array<uint8_t, 24> Amd64Registers = {
    0,    3,    2,    1,    4, 5, 6,  7,  16, None, None, None,
    None, None, None, None, 8, 9, 10, 11, 12, 13,   14,   15};
constexpr std::array<uint8_t, 9> I386Registers = {0, 3, 1, 2, 6, 7, 5, 4, 8};
constexpr auto AArch64Registers = [] {
  std::array<uint8_t, VectorGranule + 1> Same{};
  for (uint8_t Number = 0; Number <= VectorGranule; ++Number)
    Same[Number] = slotOf(Number);
  return Same;
}();

constexpr Architecture Amd64{.WordSize = 8,
                             .StackPointer = 7,
                             .FramePointer = 6,
                             .ProgramCounter = 16,
                             .SampledRegisters = Amd64Registers};
constexpr Architecture I386{.WordSize = 4,
                            .StackPointer = 4,
                            .FramePointer = 5,
                            .ProgramCounter = 8,
                            .SampledRegisters = I386Registers};
constexpr Architecture AArch64{.WordSize = 8,
                               .StackPointer = 31,
                               .FramePointer = 29,
                               .ProgramCounter = 32,
                               .LinkRegister = 30,
                               .SampledRegisters = AArch64Registers};

/// What perf asks for on each machine.
constexpr uint64_t Amd64Mask = 0xff0fff, AArch64Mask = (1ULL << 33) - 1;

} // namespace

const Architecture *Architecture::ofElfMachine(uint16_t Machine) {
  switch (Machine) {
  case llvm::ELF::EM_X86_64:
    return &Amd64;
  case llvm::ELF::EM_386:
    return &I386;
  case llvm::ELF::EM_AARCH64:
    return &AArch64;
  default:
    return nullptr;
  }
}

const Architecture *Architecture::ofSample(std::string_view Name,
                                           uint64_t RegisterMask,
                                           bool Is32Bit) {
  bool IsX86 = Name == "x86_64" || Name.ends_with("86") ||
               (Name.empty() && RegisterMask == Amd64Mask);
  if (IsX86)
    return Is32Bit ? &I386 : &Amd64;
  bool IsArm64 = Name == "aarch64" || Name == "arm64" ||
                 (Name.empty() && (RegisterMask & AArch64Mask) == AArch64Mask);
  return IsArm64 && !Is32Bit ? &AArch64 : nullptr;
}

} // namespace llperf
