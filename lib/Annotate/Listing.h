// A function's instructions, with names for what they refer to.
#pragma once

#include "Disassembly/Disassembler.h"
#include "Profile/Profile.h"
#include "Support/Demangle.h"
#include "Support/Parallel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace llperf {

struct Cost {
  Weight Self;
  /// Spent in what is called from here. A sample counts once, however often
  /// recursion puts this on its stack.
  Weight Calls;
  /// Of the samples in Self that have one: how many, and as Period its sum.
  Weight Latency;

  double meanLatency() const {
    return double(Latency.Period) / double(Latency.Samples);
  }
};
/// One for each event.
using Costs = llvm::SmallVector<Cost, 1>;

inline void addSelf(Costs &Sum, const Costs &More) {
  for (size_t I = 0; I < Sum.size(); ++I) {
    Sum[I].Self += More[I].Self;
    Sum[I].Latency += More[I].Latency;
  }
}

struct SourceLine;
using SourceLineId = Id<SourceLine>;

struct Instruction {
  LinkAddress Address;
  /// Zero for a row that only stands for the samples at its address: they fell
  /// inside the instruction before, or the code is missing.
  uint32_t Size = 0;
  Flow Kind = Flow::Next;
  /// As in Decoded, with names in place of addresses, or in a comment.
  std::string Text;
  /// Of a direct jump, as far as it is known.
  std::optional<LinkAddress> Target;
  bool IsIndirect = false;
  /// The function that a call or jump goes to, if that is known.
  StringId Callee;

  /// The innermost.
  SourceLineId Line;
  Costs Spent;
  /// From branch records.
  uint64_t Taken = 0, Mispredicted = 0;
};

/// Indices are into its listing's instructions.
struct Loop {
  size_t Head = 0;
  /// The last one that jumps back.
  size_t Tail = 0;
  size_t Instructions = 0;
  Costs Spent;
};

/// One part of a function; for an inlined one, its copies in one such part.
struct Listing {
  /// Of the part's symbol, as it is shown.
  std::string Name;
  /// Where the function that holds it is entered.
  LinkAddress Entry;
  /// Whether each instruction's Kind can be trusted, as finding loops needs.
  bool HasKnownFlow = false;
  /// By address.
  std::vector<Instruction> Instructions;
  /// By head.
  std::vector<Loop> Loops;

  /// The first instruction at exactly that address.
  std::optional<size_t> find(LinkAddress Where) const;
};

/// Takes one of Decoders for each of Threads.
Listing disassemble(const Profile &Data, const FunctionCode &Code,
                    const CodePart &Part, std::span<Disassembler> Decoders,
                    NameStyle Names, Workers Threads);

/// A jump back makes a loop if it can be reached again from its target, without
/// going before that.
std::vector<Loop> findLoops(const Listing &Code);

CodeLineId lineAt(const FunctionCode &Code, LinkAddress Where);

/// For a return address, a byte of the call.
inline LinkAddress insideAddress(const Location &Where) {
  return Where.Address - (Where.IsReturnAddress ? 1 : 0);
}

} // namespace llperf
