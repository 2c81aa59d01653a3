#include "Ingest/StackReader.h"

#include "Object/RunningSystem.h"
#include "Unwind/JitFrames.h"
#include "Unwind/StackWalker.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {
namespace {

constexpr uint32_t UsualBranchStackDepth = 32;

CpuMode modeAfter(uint64_t Marker) {
  switch (Marker) {
  case chain_marker::Kernel:
    return CpuMode::Kernel;
  case chain_marker::User:
    return CpuMode::User;
  case chain_marker::Hypervisor:
    return CpuMode::Hypervisor;
  case chain_marker::GuestKernel:
    return CpuMode::GuestKernel;
  case chain_marker::GuestUser:
    return CpuMode::GuestUser;
  default:
    return CpuMode::Unknown;
  }
}

RegisterFile registersOf(const SampledRegisters &Sampled,
                         const Architecture &Machine) {
  RegisterFile Registers;
  uint64_t WordMask = llvm::maskTrailingOnes<uint64_t>(8 * Machine.WordSize);
  size_t Index = 0;
  for (uint64_t Left = Sampled.Mask; Left; Left &= Left - 1, ++Index) {
    size_t Number = std::countr_zero(Left);
    if (Number < Machine.SampledRegisters.size() &&
        Machine.SampledRegisters[Number] != NoRegister)
      Registers.set(Machine.SampledRegisters[Number],
                    Sampled.Values[Index] & WordMask);
  }
  return Registers;
}

void startAt(LocationId Sampled, CallStack &Stack) {
  Stack.Frames.assign(1, Sampled);
  Stack.End = StackEnd::Whole;
  Stack.Cookie.reset();
}

} // namespace

void StackReader::findRule(const Location &Place, KnownFrame &Into) {
  std::optional<FrameRule> Rule;
  const Architecture *Machine = nullptr;
  if (Code.hasJitDump(Place.Object)) {
    const JitLoads &Loads = Code.jitLoads(Place.Object);
    const RuntimeAddress Inside(Place.Position - Place.IsReturnAddress);
    Machine = Architecture::ofElfMachine(Loads.machineWithRules());
    if (const JitFunction *Function =
            Machine ? Loads.functionAt(Inside, Place.Time) : nullptr)
      Rule = jitFrameRule(*Function, Inside, *Machine);
  } else if (Code.needsFile(Place.Object)) {
    if (std::exchange(LastObject, Place.Object) != Place.Object)
      LastTable = Code.callFrames(Place.Object);
    Into.BinaryIsMissing = !LastTable;
    if (LastTable) {
      Machine = LastTable->machine();
      Rule =
          LastTable->ruleAt(FileOffset(Place.Position), Place.IsReturnAddress);
    }
  }
  if (!Rule)
    return;
  Into.Machine = Machine;
  // The chain has no entry for the function that a signal interrupted.
  Into.HidesCaller = Rule->IsSignalFrame ||
                     (!Rule->hasFrameRecord(*Machine) && !Rule->isOutermost());
  Into.Rule = std::move(*Rule);
}

const StackReader::KnownFrame &StackReader::lookUpFrame(LocationId Where) {
  KnownFrame Known;
  findRule(Keys[Where], Known);
  if (Where.Index >= Frames.size()) {
    Frames.resize(size_t(Where.Index) * 2 + 1);
    IsOrdinary.resize(Frames.size());
  }
  IsOrdinary[Where.Index] =
      !Known.HidesCaller && !Known.Rule.StartsFiber && !IsPlain;
  return *(Frames[Where.Index] =
               &*DistinctFrames.insert(std::move(Known)).first);
}

/// A chain that the kernel cut is exactly as long as its limit. Unless the
/// event set that, it was the default, what we advise, or perhaps this
/// machine's.
void StackReader::noteKernelsLimit(const Attribute &Event, Words Chain,
                                   CallStack &Into) {
  constexpr size_t Default = 127, Advised = 1024;
  if (Into.End == StackEnd::JunkFramePointer)
    return;
  if (Event.MaxStack != 0) {
    if (Into.Frames.size() >= Event.MaxStack)
      Into.End = StackEnd::DepthLimit;
  } else if (Chain.Count > Default) [[unlikely]] {
    size_t Addresses = 0;
    for (size_t Index = 0; Index < Chain.Count; ++Index)
      Addresses += Chain[Index] < chain_marker::Lowest;
    if (!OwnChainLimit)
      OwnChainLimit = running::chainLimit();
    if (Addresses == Default || Addresses == Advised ||
        Addresses == OwnChainLimit)
      Into.End = StackEnd::DepthLimit;
  }
}

/// The JVM uses the frame pointer as any register, and the kernel ends a chain
/// silently where that points nowhere. No thread starts in compiled Java.
void StackReader::noteEndOfChain(const Attribute &Event, Words Chain,
                                 CallStack &Into) {
  noteKernelsLimit(Event, Chain, Into);
  if (Code.hasJava() && Into.End == StackEnd::Whole && !Into.Cookie &&
      Event.has(sample_bit::Callchain) &&
      Code.isCompiledJava(Keys[Into.Frames.back()].Object))
    Into.End = StackEnd::JunkFramePointer;
}

inline const StackReader::KnownFrame &StackReader::frameAt(LocationId Where) {
  bool IsKnown = Where.Index < Frames.size() && Frames[Where.Index];
  return IsKnown ? *Frames[Where.Index] : lookUpFrame(Where);
}

/// The first address of a mode is where it was interrupted. In the sample's own
/// mode that is the sample's address, which is already there and more precise.
void StackReader::addInnermost(RuntimeAddress Address, CpuMode Mode,
                               CallStack &Into) {
  if (Into.Frames.size() > 1 || SampledMode != Mode)
    Into.Frames.push_back(Locator.locate(Address, Mode));
}

LocationId StackReader::locateCaller(RuntimeAddress Address,
                                     bool IsReturnAddress,
                                     const Architecture &Machine) {
  LocationId Where =
      Locator.locateCode(Address, CpuMode::User, IsReturnAddress);
  if (Where || !Machine.hasLinkRegister())
    return Where;
  // A signature fills the bits above the address, whose width is not recorded.
  for (unsigned Width : {52, 48, 47, 42, 39, 36}) {
    RuntimeAddress Bare(Address.Value &
                        llvm::maskTrailingOnes<uint64_t>(Width));
    Where = Locator.locateCode(Bare, CpuMode::User, IsReturnAddress);
    if (Where)
      break;
  }
  return Where;
}

/// A frame-pointer chain skips the caller of a function that has no frame.
void StackReader::addHiddenCaller(const SampledRegisters &Registers,
                                  CallStack &Into) {
  // Only a register can supply the caller.
  if ((!FindsMissingCallers && Registers.Mask == 0) ||
      isOrdinary(Into.Frames.back()))
    return;
  const KnownFrame &Known = frameAt(Into.Frames.back());
  if (!Known.HidesCaller)
    return;
  const Architecture &Machine = *Known.Machine;
  LocationId Caller;
  if (Machine.hasLinkRegister() && !Known.Rule.find(Machine.LinkRegister))
    if (auto Link = registersOf(Registers, Machine).get(Machine.LinkRegister))
      Caller = locateCaller(RuntimeAddress(*Link), true, Machine);
  if (Caller)
    Into.Frames.push_back(Caller);
  else
    Into.End = StackEnd::MissingCaller;
}

void StackReader::addChain(Words Chain, CpuMode Mode,
                           const SampledRegisters &Registers,
                           bool WantUserFrames, CallStack &Into) {
  // Threads start in C libraries that keep no frames, so it is no loss when
  // the last function of a chain has none.
  bool IsFirst = true, LastHidesCaller = false;
  for (size_t Index = 0; Index < Chain.Count; ++Index) {
    if (!IsFirst && !LastHidesCaller)
      Index = Locator.locateKnownCallers(
          Chain, Index, Mode, Into.Frames,
          [&](LocationId Where) { return isOrdinary(Where); });
    if (Index == Chain.Count)
      return;
    uint64_t Entry = Chain[Index];
    // Once in user code there is no other mode, so a marker there is junk.
    bool InUserChain = Mode == CpuMode::User && !IsFirst;
    if (Entry >= chain_marker::Lowest && !InUserChain) {
      if (Entry == chain_marker::UserDeferred && Index + 1 < Chain.Count) {
        Into.Cookie = Chain[Index + 1];
        return;
      }
      Mode = modeAfter(Entry);
      IsFirst = true;
    } else if (std::exchange(IsFirst, false)) {
      addInnermost(RuntimeAddress(Entry), Mode, Into);
      if (Mode == CpuMode::User && !WantUserFrames)
        return;
      if (Mode == CpuMode::User)
        addHiddenCaller(Registers, Into);
    } else if (LocationId Caller =
                   Locator.locateCode(RuntimeAddress(Entry), Mode, true)) {
      const KnownFrame &Known = frameAt(Caller);
      if (std::exchange(LastHidesCaller, Known.HidesCaller))
        Into.End = StackEnd::MissingCaller;
      LocationId Trampoline =
          Known.Rule.IsSignalFrame || Known.Rule.StartsFiber
              ? Locator.locateCode(RuntimeAddress(Entry), Mode, false)
              : LocationId();
      Into.Frames.push_back(Trampoline ? Trampoline : Caller);
      // The frame pointer leads on to whoever made the fiber.
      if (Known.Rule.StartsFiber)
        return;
    } else if (Mode == CpuMode::User) {
      // Some runtimes end their chains with zero, and Go's threads with junk.
      if (Entry != 0 && (Into.Frames.size() == 1 ||
                         !frameAt(Into.Frames.back()).Rule.isOutermost()))
        Into.End = StackEnd::JunkFramePointer;
      return;
    } else if (Entry != 0) {
      // The kernel checks its own frames, so this is code that has no mapping.
      Into.Frames.push_back(Locator.locate(RuntimeAddress(Entry), Mode));
    }
  }
}

/// The hardware keeps the calls that have not returned.
void StackReader::addBranchStack(const SampleTail &Tail, CallStack &Into) {
  const BranchStack &Calls = Tail.Branches;
  if (Calls.size() == 0)
    return;
  if (Keys[Into.Frames.back()].Mode != CpuMode::User)
    Into.Frames.push_back(Locator.locate(Calls.to(0), CpuMode::User));
  for (size_t Index = 0; Index < Calls.size(); ++Index)
    Into.Frames.push_back(Locator.locateInEitherMode(Calls.from(Index)));
  if (Calls.size() >=
      (Head.BranchStackDepth ? Head.BranchStackDepth : UsualBranchStackDepth))
    Into.End = StackEnd::BranchStackFull;
}

void StackReader::unwind(const SampleTail &Tail, CallStack &Into) {
  const SampledRegisters &Sampled = Tail.UserRegisters;
  const Architecture *Machine =
      Architecture::ofSample(Head.Arch, Sampled.Mask, Sampled.Is32Bit);
  if (!Machine) {
    MetUnknownMachine = true;
    Into.End = StackEnd::NoUnwindRules;
    return;
  }
  RegisterFile Registers = registersOf(Sampled, *Machine);
  StackWalker Walker(*Machine, Registers,
                     {Registers.get(Machine->StackPointer).value_or(0),
                      Tail.Stack, Tail.StackRoom});
  // With precise sampling the registers are a little later than the sample.
  LocationId Here = Locator.locate(Walker.address(), CpuMode::User);
  if (Keys[Into.Frames.back()].Mode != CpuMode::User)
    Into.Frames.push_back(Here);

  while (Into.Frames.size() <= MaxStack) {
    const KnownFrame &Known = frameAt(Here);
    if (Known.BinaryIsMissing) {
      Into.End = StackEnd::NoBinary;
      return;
    }
    const FrameRule *Rule = Known.Machine == Machine ? &Known.Rule : nullptr;
    bool IsSignalFrame = Rule && Rule->IsSignalFrame;
    // A handler or a fiber returns to the first byte of a trampoline, which
    // never called.
    if ((IsSignalFrame || Known.Rule.StartsFiber) && Keys[Here].IsReturnAddress)
      if (LocationId Exact = locateCaller(Walker.address(), false, *Machine))
        Into.Frames.back() = Exact;

    StackWalker::Step Step =
        Rule ? Walker.step(*Rule) : Walker.stepByFramePointer();
    if (Step == StackWalker::Step::Outermost)
      return;
    Here = Step == StackWalker::Step::Moved
               ? locateCaller(Walker.address(), !IsSignalFrame, *Machine)
               : LocationId();
    if (!Here) {
      Into.End = Step == StackWalker::Step::CopyRanOut
                     ? StackEnd::StackCopyTooSmall
                     : StackEnd::NoUnwindRules;
      return;
    }
    Into.Frames.push_back(Here);
  }
}

void StackReader::limit(CallStack &Stack) const {
  if (Stack.Frames.size() > std::max(MaxStack, 1U)) {
    Stack.Frames.resize(std::max(MaxStack, 1U));
    Stack.End = StackEnd::DepthLimit;
    Stack.Cookie.reset();
  }
}

void StackReader::read(const SampleHead &Sample, const SampleTail &Tail,
                       LocationId Sampled, CallStack &Into) {
  const Attribute &Event = Head.Events[Sample.Event];
  SampledMode = CpuMode(Sample.CpuMode);
  startAt(Sampled, Into);

  bool Unwinds = Event.hasStackCopy() && Tail.UserRegisters.Mask != 0;
  bool UsesBranches = Event.hasBranchCallStack() && Tail.Branches.size() != 0;
  addChain(Tail.Chain, SampledMode, Tail.UserRegisters,
           !Unwinds && !UsesBranches, Into);
  if (Unwinds)
    unwind(Tail, Into);
  else if (UsesBranches)
    addBranchStack(Tail, Into);
  else
    noteEndOfChain(Event, Tail.Chain, Into);
  limit(Into);
}

void StackReader::readBare(EventId Event, LocationId Sampled, bool EndsInJunk,
                           CallStack &Into) {
  startAt(Sampled, Into);
  if (EndsInJunk)
    Into.End = StackEnd::JunkFramePointer;
  else
    addHiddenCaller({}, Into);
  noteEndOfChain(Head.Events[Event.Index], {}, Into);
}

void StackReader::addDeferredChain(Words Chain, CallStack &Into) {
  addChain(Chain, CpuMode::User, {}, true, Into);
  Into.Cookie.reset();
  limit(Into);
}

} // namespace llperf
