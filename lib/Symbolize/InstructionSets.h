#pragma once

#include "Object/ElfImage.h"
#include "Object/SymbolTable.h"
#include "Profile/FunctionCode.h"

#include "llvm/BinaryFormat/ELF.h"

namespace llperf {

/// Machine is an EM_* value.
inline InstructionSet instructionSet(uint32_t Machine, bool Is64Bit,
                                     bool IsThumb) {
  switch (Machine) {
  case llvm::ELF::EM_386:
    return InstructionSet::X86;
  case llvm::ELF::EM_X86_64:
    return InstructionSet::X86_64;
  case llvm::ELF::EM_AARCH64:
    return InstructionSet::AArch64;
  case llvm::ELF::EM_ARM:
    return IsThumb ? InstructionSet::Thumb : InstructionSet::Arm;
  case llvm::ELF::EM_RISCV:
    return Is64Bit ? InstructionSet::RiscV64 : InstructionSet::RiscV32;
  default:
    return InstructionSet::Unknown;
  }
}

/// Stripped ARM code, which has no Function, is taken to be of the kind that
/// the program starts in.
inline InstructionSet instructionSet(const ElfImage &Image,
                                     const SymbolEntry *Function) {
  return instructionSet(Image.machine(), Image.addressSize() == 8,
                        Function ? Function->IsThumb
                                 : (Image.entryPoint().Value & 1) != 0);
}

} // namespace llperf
