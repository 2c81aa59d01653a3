#pragma once

#include "Ingest/AddressLocator.h"
#include "Ingest/CodeCatalog.h"
#include "PerfData/SampleDecoder.h"
#include "Profile/CountTables.h"
#include "Unwind/FrameRule.h"

#include "absl/container/node_hash_set.h"

namespace llperf {

struct CallStack {
  /// Innermost first, and never empty.
  std::vector<LocationId> Frames;
  StackEnd End = StackEnd::Whole;
  /// Set while the user half is still to come in a record of its own.
  std::optional<uint64_t> Cookie;
};

/// Gets a sample's stack from whatever was recorded: the kernel's chain, the
/// hardware's branch stack, or a copy of the user's stack. For one thread.
class StackReader {
public:
  StackReader(const Header &Head, const Query &Wanted, AddressLocator &Locator,
              const KeyTables &Keys, CodeCatalog &Code)
      : Head(Head), MaxStack(Wanted.MaxStack),
        FindsMissingCallers(Wanted.MissingCallers),
        IsPlain(Wanted.CountsPlainly), Locator(Locator), Keys(Keys),
        Code(Code) {}

  /// Sampled is where the sample's own address lies.
  void read(const SampleHead &Sample, const SampleTail &Tail,
            LocationId Sampled, CallStack &Into);
  void addDeferredChain(Words Chain, CallStack &Into);
  /// What read gives for a chain that ChainClassifier finds bare.
  void readBare(EventId Event, LocationId Sampled, bool EndsInJunk,
                CallStack &Into);

  /// Whether a stack copy was of a machine that we cannot unwind.
  bool metUnknownMachine() const { return MetUnknownMachine; }

private:
  /// What is known of the frame at a location. Few are distinct, so they are
  /// shared, and stay in the processor's cache.
  struct KnownFrame {
    bool BinaryIsMissing = false;
    /// Null where there is no rule.
    const Architecture *Machine = nullptr;
    FrameRule Rule;
    /// Whether a frame-pointer chain from here skips the caller.
    bool HidesCaller = false;

    bool operator==(const KnownFrame &) const = default;
    template <typename H> friend H AbslHashValue(H State, const KnownFrame &F) {
      return H::combine(std::move(State), F.Rule);
    }
  };

  void addChain(Words Chain, CpuMode Mode, const SampledRegisters &Registers,
                bool WantUserFrames, CallStack &Into);
  void addHiddenCaller(const SampledRegisters &Registers, CallStack &Into);
  void addBranchStack(const SampleTail &Tail, CallStack &Into);
  void unwind(const SampleTail &Tail, CallStack &Into);
  void addInnermost(RuntimeAddress Address, CpuMode Mode, CallStack &Into);
  LocationId locateCaller(RuntimeAddress Address, bool IsReturnAddress,
                          const Architecture &Machine);
  bool isOrdinary(LocationId Where) const {
    return Where.Index < IsOrdinary.size() && IsOrdinary[Where.Index];
  }
  void limit(CallStack &Stack) const;
  void noteEndOfChain(const Attribute &Event, Words Chain, CallStack &Into);
  void noteKernelsLimit(const Attribute &Event, Words Chain, CallStack &Into);
  void findRule(const Location &Place, KnownFrame &Into);
  const KnownFrame &frameAt(LocationId Where);
  const KnownFrame &lookUpFrame(LocationId Where);

  const Header &Head;
  uint32_t MaxStack;
  bool FindsMissingCallers, IsPlain;
  AddressLocator &Locator;
  const KeyTables &Keys;
  CodeCatalog &Code;

  /// Asking the catalog takes a lock.
  ObjectId LastObject;
  const CallFrameTable *LastTable = nullptr;
  std::optional<uint32_t> OwnChainLimit;

  absl::node_hash_set<KnownFrame> DistinctFrames;
  /// By location; null until it is looked up.
  std::vector<const KnownFrame *> Frames;
  /// By location: known to be an ordinary frame, which does not hide its
  /// caller. Unlike the pointers, these fit in the processor's cache.
  std::vector<bool> IsOrdinary;
  /// Of the sample being read.
  CpuMode SampledMode = CpuMode::Unknown;
  bool MetUnknownMachine = false;
};

} // namespace llperf
