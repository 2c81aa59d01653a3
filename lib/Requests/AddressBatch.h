#ifndef LLPERF_REQUESTS_ADDRESSBATCH_H
#define LLPERF_REQUESTS_ADDRESSBATCH_H

#include "Support/Parallel.h"
#include "Symbolize/Module.h"

#include "llvm/ADT/DenseMap.h"

#include <cstdint>
#include <span>
#include <vector>

namespace llperf::requests {

/// What a module knows of an address.
struct Resolved {
  Module *Owner = nullptr;
  const SymbolEntry *Symbol = nullptr;
  std::span<const dwarf::Frame> Frames;
};

/// Gathers addresses so that each module is asked once. The modules must
/// outlive it.
class AddressBatch {
public:
  /// Of an address, in the order of adding.
  using Index = uint32_t;

  Index add(Module &Owner, LinkAddress Where);
  size_t size() const { return Slots.size(); }
  /// Spares the copying when most of that many are in one module.
  void reserve(size_t Count) { Slots.reserve(Count); }

  void resolve(dwarf::Depth Wanted, Workers Threads);
  /// After resolve, and safe on any thread.
  Resolved operator[](Index Which) const {
    auto [GroupIndex, InGroup] = Slots[Which];
    const Group &In = Groups[GroupIndex];
    return {In.Owner, In.Answers.Symbols[InGroup], In.Answers.frames(InGroup)};
  }

private:
  struct Group {
    Module *Owner = nullptr;
    std::vector<LinkAddress> Addresses;
    Module::Answers Answers;
  };
  struct Slot {
    uint32_t Group = 0, InGroup = 0;
  };

  uint32_t groupOf(Module &Owner);

  std::vector<Group> Groups;
  llvm::DenseMap<Module *, uint32_t> GroupByOwner;
  std::vector<Slot> Slots;
  /// By a hash of the address: where it was last put in its group. Hot
  /// addresses stay here, so they are looked up once however often they come.
  static constexpr unsigned RecentBits = 12;
  std::vector<uint32_t> Recent = std::vector<uint32_t>(1U << RecentBits);
};

} // namespace llperf::requests

#endif
