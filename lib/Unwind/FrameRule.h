#pragma once

#include "Unwind/Architecture.h"

#include "llvm/ADT/SmallVector.h"

namespace llperf {

class ElfImage;

/// How to get one of the caller's registers. CFA is DWARF's canonical frame
/// address: the stack pointer before the call.
struct RegisterRule {
  enum class Kind : uint8_t {
    Unchanged,
    Undefined,
    SavedAtCfaPlus,
    CfaPlus,
    InRegister,
    SavedAtExpression,
    Expression,
  };

  uint8_t Register = 0;
  Kind How = Kind::Unchanged;
  /// An offset, or a register's number.
  int64_t Operand = 0;
  std::string_view Expression;

  bool operator==(const RegisterRule &) const = default;
};

/// How to get from a frame at one address to its caller.
struct FrameRule {
  /// NoRegister if the expression gives the CFA.
  uint8_t CfaRegister = NoRegister;
  uint8_t ReturnAddressRegister = NoRegister;
  /// The caller was interrupted, so its address is not a return address.
  bool IsSignalFrame = false;
  /// No call left this return address: it is where a fiber's stack begins.
  bool StartsFiber = false;
  /// Go's rules never mention the frame pointer, which on 64-bit machines every
  /// frame saves.
  bool IsOfGo = false;
  int64_t CfaOffset = 0;
  std::string_view CfaExpression;
  /// Only the registers that change.
  llvm::SmallVector<RegisterRule, 2> Registers;
  /// Where to report a limit that was passed. Null for the rules that we make.
  const ElfImage *Source = nullptr;

  bool operator==(const FrameRule &) const = default;
  template <typename H> friend H AbslHashValue(H State, const FrameRule &Rule) {
    uint64_t Mixed = Rule.CfaOffset + (uint64_t(Rule.CfaRegister) << 56) +
                     reinterpret_cast<uintptr_t>(Rule.Source);
    for (const RegisterRule &Saved : Rule.Registers)
      Mixed = 31 * Mixed + Saved.Operand + (uint64_t(Saved.Register) << 32);
    return H::combine(std::move(State), Mixed, Rule.CfaExpression);
  }

  const RegisterRule *find(uint8_t Register) const {
    for (const RegisterRule &Rule : Registers)
      if (Rule.Register == Register)
        return &Rule;
    return nullptr;
  }

  bool isOutermost() const {
    const RegisterRule *Return = find(ReturnAddressRegister);
    return Return && Return->How == RegisterRule::Kind::Undefined;
  }

  /// Whether the frame pointer leads to this frame's return address.
  bool hasFrameRecord(const Architecture &Machine) const {
    if (IsOfGo && Machine.WordSize == 8)
      return CfaOffset > (Machine.hasLinkRegister() ? 0 : Machine.WordSize);
    if (Machine.hasLinkRegister())
      return find(Machine.FramePointer) && find(Machine.LinkRegister);
    return CfaRegister != Machine.StackPointer && find(Machine.FramePointer);
  }
};

} // namespace llperf
