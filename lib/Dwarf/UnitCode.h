#pragma once

#include "Dwarf/Batch.h"
#include "Dwarf/Declarations.h"
#include "Dwarf/LineTable.h"

namespace llperf::dwarf {

/// The functions of one unit and the calls inlined into them, read as they are
/// hit. For one thread at a time.
class UnitCode {
public:
  /// Owner is prepared. For split DWARF it is the split unit.
  explicit UnitCode(Unit &Owner) : Owner(Owner), Declarations(Owner) {}

  /// Does the part of the first lookup that needs no other unit.
  void index();

  /// Appends the frames of each address. They are sorted and distinct.
  void lookup(std::span<const uint64_t> Addresses, FrameList &Result);

  /// Appends where the calls inlined into the function at Low start and end,
  /// after Low and before High.
  void appendCallEdges(uint64_t Low, uint64_t High,
                       std::vector<uint64_t> &Result);
  /// Appends where each function and each inlined call starts and ends.
  void appendAllEdges(std::vector<uint64_t> &Result);

  struct Variable {
    uint64_t Address;
    UnitCode *Holder;
    uint32_t Offset;
  };
  void collectVariables(std::vector<Variable> &Result);
  const Declaration *declarationAt(uint32_t Offset) {
    return Declarations.of(Owner.entryAt(Offset));
  }

private:
  /// A function or an inlined call.
  struct Scope {
    Entry Self;
    uint32_t Parent = 0;
    /// Its Function and Start, and the position of the call in its parent.
    std::optional<Frame> Described;
  };
  struct ScopeRange {
    uint64_t Low, High;
    uint32_t Index;
  };
  /// Both lists are in the order of the entries, the function first.
  struct InlineTree {
    std::vector<Scope> Scopes;
    std::vector<ScopeRange> Ranges;
  };

  RangeMap indexFunctions(bool Thorough);
  const RangeMap::Range *findFunction(uint64_t Address);
  uint32_t readTree(uint32_t Function, std::span<const uint64_t> Only,
                    InlineTree &Tree);
  InlineTree &treeFor(uint32_t Function, std::span<const uint64_t> Addresses);
  const Frame &describe(Scope &Call, LineTable *Lines);
  void appendFrames(InlineTree &Tree, std::span<const uint64_t> Addresses,
                    LineTable *Lines, FrameList &Result);

  Unit &Owner;
  DeclarationCache Declarations;
  std::optional<RangeMap> Functions, NestedFunctions;
  bool SkippedEntries = false;
  struct LargeFunction {
    unsigned Visits = 0;
    InlineTree Tree;
  };
  std::map<uint32_t, LargeFunction> LargeFunctions;
  InlineTree Scratch;
  LineTable::Hint LastLine;
};

} // namespace llperf::dwarf
