#pragma once

#include "Support/Address.h"
#include "Unwind/FrameRule.h"
#include "Unwind/MachineState.h"

namespace llperf {

/// Moves through one sample's stack, from callee to caller. It knows only
/// bytes: its user finds the rule for each address.
class StackWalker {
public:
  enum class Step : uint8_t { Moved, Outermost, CopyRanOut, Stuck };

  StackWalker(const Architecture &Machine, const RegisterFile &Registers,
              StackCopy Stack)
      : Machine(Machine), Registers(Registers), Stack(Stack) {}

  /// On AArch64 it may carry a signature in its upper bits.
  RuntimeAddress address() const {
    return RuntimeAddress(Registers.get(Machine.ProgramCounter).value_or(0));
  }

  Step step(const FrameRule &Rule);
  /// For code without rules.
  Step stepByFramePointer();

private:
  std::optional<uint64_t> frameAddress(const FrameRule &Rule);
  std::optional<uint64_t> recover(const RegisterRule &Rule, uint64_t Cfa,
                                  const ElfImage *Source);
  uint64_t wrap(uint64_t Address) const {
    return Machine.WordSize == 4 ? static_cast<uint32_t>(Address) : Address;
  }
  Step failure() const {
    return Stack.ranOut() ? Step::CopyRanOut : Step::Stuck;
  }

  const Architecture &Machine;
  RegisterFile Registers;
  StackCopy Stack;
  unsigned Frames = 0;
  bool StackPointerIsGuess = false;
};

} // namespace llperf
