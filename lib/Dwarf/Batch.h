#ifndef LLPERF_DWARF_BATCH_H
#define LLPERF_DWARF_BATCH_H

#include "Dwarf/Frame.h"
#include "Dwarf/RangeMap.h"
#include "Dwarf/UnitCode.h"

#include <span>
#include <vector>

namespace llperf::dwarf {

/// The addresses of one lookup: sorted, made distinct, shared out among their
/// owners, and put back in order with their answers.
class Batch {
public:
  /// The unanswered addresses of one unit or line table.
  struct Group {
    uint64_t Owner = 0;
    std::vector<uint64_t> Addresses;
    std::vector<uint32_t> Slots;
    std::vector<Frame> Frames;
  };

  explicit Batch(std::span<const LinkAddress> Addresses);

  /// Gives up on the unanswered addresses that Keep refuses, and returns
  /// whether any are left.
  bool retain(llvm::function_ref<bool(uint64_t)> Keep);
  /// In the order of their owners.
  std::vector<Group> groupBy(const RangeMap &Owners) const;
  /// Safe for different groups on different threads.
  void answer(Group &Asked, const FrameList &Found);
  /// Takes the frames of groups that have been answered.
  void collect(std::vector<Group> Groups);

  FrameTable finish() && { return std::move(Table); }

private:
  /// By slot.
  std::vector<uint64_t> Distinct;
  std::vector<uint32_t> Unanswered;
  FrameTable Table;
};

} // namespace llperf::dwarf

#endif
