#pragma once

#include "Disassembly/Disassembler.h"
#include "Symbolize/Module.h"
#include "View/CodeCounts.h"

#include <map>

namespace llperf::feedback {

struct Instruction : Step {
  LinkAddress Address;
  /// The samples that fell on it or, with branches, the runs that passed it.
  uint64_t Count = 0;
};

/// The code of one symbol. A function and its `.cold` part are two.
struct Part {
  const SymbolEntry *Symbol = nullptr;
  /// Whether its start is its function's entry, as a cold part's is not.
  bool IsEntry = false;
  /// Whether it or another part of its function has any count.
  bool HasRun = false;
  /// The sum of its samples or, with branches, of the bytes that its runs
  /// cover.
  uint64_t Heat = 0;
  /// Empty unless they were asked for.
  std::vector<Instruction> Instructions;

  LinkAddress start() const { return Symbol->Start; }
  /// The instruction that holds an address, or null.
  const Instruction *at(LinkAddress Where) const;
};

/// Fills in their instructions. The binary's code must be at hand.
void disassemble(Module &Binary, std::span<Part *const> Parts, Workers Threads);

/// A call or a jump to the entry of a function.
struct Entering {
  /// Inside the calling instruction, or CodeCounts::Elsewhere.
  LinkAddress Site;
  const Part *Callee;
  /// How often it was taken or, without branches, the samples under it.
  uint64_t Count;
  /// Whether the call may have entered another function, which jumped here.
  bool MayBeTailCall = false;
};

/// The counts of a binary laid over its instructions: what all the formats are
/// drawn from.
class Execution {
public:
  Execution(Module &Binary, CodeCounts Given, bool WithInstructions,
            Workers Threads);

  Module &binary() const { return Binary; }
  const CodeCounts &counts() const { return Counts; }
  /// Whether the binary's bytes are at hand. If not, the instructions are the
  /// stretches between the rows of its line table, and all have Flow::Next.
  bool hasCode() const { return HasCode; }
  bool usesBranches() const { return UsesBranches; }

  /// Those that the counts mention, with their other parts, by address.
  const std::map<LinkAddress, Part> &parts() const { return Parts; }
  /// One of those, or null.
  const Part *partAt(LinkAddress Where) const;
  const std::vector<Entering> &entries() const { return Entries; }

  /// The instructions that ran straight through after a branch. Empty if that
  /// is unknown, or cannot be so.
  std::span<const Instruction> runAfter(const CodeCounts::Branch &Taken) const;

private:
  Part *addPartAt(LinkAddress Where);
  void addParts();
  void guessInstructions(Workers Threads);
  bool addRuns();
  void addHits();
  void addEntry(const Entering &Call);
  void findEntriesInBranches();
  void findEntriesInStacks(Workers Threads);

  Module &Binary;
  CodeCounts Counts;
  bool HasCode, UsesBranches = false;
  std::map<LinkAddress, Part> Parts;
  /// For each part, where its function's entry is.
  std::map<LinkAddress, LinkAddress> FunctionOf;
  std::vector<Entering> Entries;
};

} // namespace llperf::feedback
