#ifndef LLPERF_DWARF_UNITCODE_H
#define LLPERF_DWARF_UNITCODE_H

#include "Dwarf/Declarations.h"
#include "Dwarf/Frame.h"
#include "Dwarf/RangeMap.h"
#include "Dwarf/Unit.h"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace llperf::dwarf {

/// The frames of some addresses, end to end.
struct FrameList {
  std::vector<Frame> Frames;
  /// For each address, where its frames end.
  std::vector<uint32_t> Ends;
};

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

  struct Variable {
    uint64_t Address;
    UnitCode *Holder;
    uint32_t Offset;
  };
  void collectVariables(std::vector<Variable> &Result);
  const Declaration *declarationAt(uint32_t Offset);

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
  InlineTree &treeFor(uint32_t Function, std::span<const uint64_t> Addresses,
                      InlineTree &Scratch);
  const Frame &describe(Scope &Call, LineTable *Lines);
  void appendFrames(InlineTree &Tree, std::span<const uint64_t> Addresses,
                    LineTable *Lines, FrameList &Result);

  Unit &Owner;
  DeclarationCache Declarations;
  std::optional<RangeMap> Functions, NestedFunctions;
  bool SkippedEntries = false;
  /// Large functions that have been hit. The tree is empty until a second hit.
  std::map<uint32_t, InlineTree> LargeFunctions;
};

} // namespace llperf::dwarf

#endif
