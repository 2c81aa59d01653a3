#pragma once

#include "Dwarf/Frame.h"
#include "Dwarf/Memory.h"
#include "Dwarf/RangeMap.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace llperf::dwarf {

/// The frames of some addresses, end to end.
struct FrameList {
  std::vector<Frame> Frames;
  /// For each address, where its frames end.
  std::vector<uint32_t> Ends;

  void endAddress() { Ends.push_back(Frames.size()); }
};

/// The addresses of one lookup: sorted, made distinct, shared out among their
/// owners, and put back in order with their answers.
class Batch {
public:
  using Addresses = std::span<const uint64_t>;
  /// The unanswered addresses of one unit or line table, in sorted runs.
  struct Group {
    uint64_t Owner = 0;
    std::vector<Addresses> Runs;
  };

  explicit Batch(std::span<const LinkAddress> Requests);

  bool anyUnanswered(llvm::function_ref<bool(uint64_t)> Matters) const;
  /// In the order of their owners.
  std::vector<Group> groupBy(const RangeMap &Owners) const;
  /// The same for owners that are not kept in a map.
  std::vector<Group>
  groupBy(llvm::function_ref<std::optional<RangeMap::Range>(uint64_t)> OwnerOf)
      const;
  /// Find appends the frames of each address it is given. Safe for different
  /// groups on different threads.
  void answer(const Group &Asked,
              llvm::function_ref<void(Addresses, FrameList &)> Find);

  FrameTable finish() && { return std::move(Table); }

private:
  /// In the order of Table.Answers.
  std::vector<uint64_t> Distinct;
  FrameTable Table;
};

} // namespace llperf::dwarf
