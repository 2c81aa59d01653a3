#include "Unwind/StackWalker.h"

#include "Object/ElfImage.h"
#include "Unwind/Expression.h"

namespace llperf {

using Kind = RegisterRule::Kind;

std::optional<uint64_t> StackWalker::frameAddress(const FrameRule &Rule) {
  if (Rule.CfaRegister == NoRegister)
    return evaluateExpression(Rule.CfaExpression, std::nullopt,
                              Machine.WordSize, Registers, Stack, Rule.Source);
  uint8_t Base = Rule.CfaRegister;
  uint64_t Offset = Rule.CfaOffset;
  // The frame pointer points at the place where the caller's was saved.
  if (StackPointerIsGuess && Base == Machine.StackPointer) {
    const RegisterRule *Saved = Rule.find(Machine.FramePointer);
    if (!Saved || Saved->How != Kind::SavedAtCfaPlus)
      return std::nullopt;
    Base = Machine.FramePointer;
    Offset = -static_cast<uint64_t>(Saved->Operand);
  }
  std::optional<uint64_t> Value = Registers.get(Base);
  return Value ? std::optional(wrap(*Value + Offset)) : std::nullopt;
}

inline std::optional<uint64_t> StackWalker::recover(const RegisterRule &Rule,
                                                    uint64_t Cfa,
                                                    const ElfImage *Source) {
  std::optional<uint64_t> Slot = wrap(Cfa + Rule.Operand);
  switch (Rule.How) {
  case Kind::SavedAtCfaPlus:
    break;
  case Kind::CfaPlus:
    return Slot;
  case Kind::Unchanged:
    return Registers.get(Rule.Register);
  case Kind::Undefined:
    return std::nullopt;
  case Kind::InRegister:
    return Registers.get(Rule.Operand);
  case Kind::SavedAtExpression:
  case Kind::Expression:
    Slot = evaluateExpression(Rule.Expression, Cfa, Machine.WordSize, Registers,
                              Stack, Source);
    if (!Slot || Rule.How == Kind::Expression)
      return Slot;
  }
  // Compilers leave a rule in force after the epilogue has popped its register.
  if (*Slot < Stack.start() && Rule.Register != Machine.ProgramCounter)
    return Registers.get(Rule.Register);
  return Stack.read(*Slot, Machine.WordSize);
}

StackWalker::Step StackWalker::step(const FrameRule &Rule) {
  if (Rule.isOutermost())
    return Step::Outermost;
  // Rules that read no memory can go round for ever. A copy holds 64 KiB.
  constexpr unsigned MostFrames = 65536;
  if (++Frames > MostFrames) {
    if (Rule.Source)
      Rule.Source->warn("its call-frame rules lead past the limit of " +
                        llvm::Twine(MostFrames) +
                        " frames, so stacks end there");
    return Step::Stuck;
  }
  std::optional<uint64_t> Cfa = frameAddress(Rule);
  if (!Cfa)
    return failure();
  uint64_t OldStackPointer = Registers.get(Machine.StackPointer).value_or(0);
  RuntimeAddress OldAddress = address();

  // Rules read the callee's registers, so none changes until all have run.
  std::array<uint64_t, RegisterCount> Recovered;
  uint64_t Lost = 0;
  for (const RegisterRule &Saved : Rule.Registers) {
    std::optional<uint64_t> Value = recover(Saved, *Cfa, Rule.Source);
    Recovered[Saved.Register] = Value.value_or(0);
    Lost |= uint64_t(!Value) << Saved.Register;
  }
  Registers.set(Machine.StackPointer, Cfa);
  for (const RegisterRule &Saved : Rule.Registers)
    Registers.set(Saved.Register, Recovered[Saved.Register]);
  Registers.forget(Lost);
  StackPointerIsGuess = false;

  std::optional<uint64_t> Caller = Registers.get(Rule.ReturnAddressRegister);
  std::optional<uint64_t> StackPointer = Registers.get(Machine.StackPointer);
  if (!Caller || !StackPointer)
    return failure();
  if (*Caller == 0 && !Rule.IsSignalFrame)
    return Step::Outermost;
  Registers.set(Machine.ProgramCounter, Caller);
  // A signal handler may run on a stack of its own.
  bool Progressed =
      *StackPointer > OldStackPointer || Rule.IsSignalFrame ||
      (*StackPointer == OldStackPointer && address() != OldAddress);
  return Progressed ? Step::Moved : Step::Stuck;
}

StackWalker::Step StackWalker::stepByFramePointer() {
  uint8_t Word = Machine.WordSize;
  uint64_t Frame = Registers.get(Machine.FramePointer).value_or(0);
  if (Frame % Word != 0 ||
      Frame < Registers.get(Machine.StackPointer).value_or(UINT64_MAX))
    return Step::Stuck;
  std::optional<uint64_t> Caller = Stack.read(Frame + Word, Word);
  if (!Caller)
    return failure();
  Registers.set(Machine.FramePointer, Stack.read(Frame, Word));
  Registers.set(Machine.ProgramCounter, Caller);
  Registers.set(Machine.StackPointer, Frame + Word + Word);
  // On x86 the record is the top of the frame. On AArch64 it can be anywhere.
  if (Machine.hasLinkRegister()) {
    StackPointerIsGuess = true;
    Registers.set(Machine.LinkRegister, std::nullopt);
  }
  return *Caller == 0 ? Step::Outermost : Step::Moved;
}

} // namespace llperf
