// Names and source positions of functions and variables, gathered along
// DW_AT_abstract_origin and DW_AT_specification.
#pragma once

#include "Dwarf/Unit.h"

#include "llvm/ADT/DenseMap.h"

namespace llperf::dwarf {

/// The declarations that one unit's entries lead to. For one thread at a time.
class DeclarationCache {
public:
  explicit DeclarationCache(Unit &Owner) : Owner(Owner) {}

  const Declaration *of(const Entry &Concrete);

private:
  Unit &Owner;
  /// By the offset of the origin, and whether it is in another file.
  llvm::DenseMap<uint64_t, const Declaration *> ByOrigin;
  std::span<Declaration> Spare;
};

/// Works out the scopes around declarations. For one thread at a time.
class ScopeNames {
public:
  std::string qualify(const Declaration &Named, unsigned LinksFollowed = 0);

private:
  /// The entries around the one at Offset, outermost first, without the root.
  std::vector<Entry> ancestors(const Unit &Holder, uint32_t Offset);

  /// For an entry, those of its children that have children, as spans.
  llvm::DenseMap<std::pair<const Unit *, uint32_t>,
                 std::vector<std::pair<uint32_t, uint32_t>>>
      Children;
};

} // namespace llperf::dwarf
