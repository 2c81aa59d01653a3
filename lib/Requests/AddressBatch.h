#pragma once

#include "Symbolize/Module.h"

#include "llvm/ADT/DenseMap.h"

namespace llperf::requests {

/// What a module knows of an address.
struct Resolved {
  Module *Owner = nullptr;
  const SymbolEntry *Symbol = nullptr;
  std::span<const dwarf::Frame> Frames;
  /// The position to show where the innermost frame's line is zero, or null.
  const dwarf::Frame *Approximate = nullptr;
};

/// Gathers addresses so that each module is asked once. The modules must
/// outlive it.
class AddressBatch {
public:
  /// Of an address, in the order of adding.
  using Index = uint32_t;

  Index add(Module &Owner, LinkAddress Where) {
    constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
    uint32_t GroupIndex = groupOf(Owner);
    std::vector<LinkAddress> &Addresses = Groups[GroupIndex].Addresses;
    uint32_t &InGroup =
        Recent[(Where.Value * GoldenRatio) >> (64 - RecentBits)];
    if (InGroup >= Addresses.size() || Addresses[InGroup] != Where) {
      InGroup = static_cast<uint32_t>(Addresses.size());
      Addresses.push_back(Where);
    }
    Slots.push_back({GroupIndex, InGroup});
    return static_cast<Index>(Slots.size() - 1);
  }
  size_t size() const { return Slots.size(); }
  /// Spares the copying when most of that many are in one module.
  void reserve(size_t Count) { Slots.reserve(Count); }

  void resolve(dwarf::Depth Wanted, Workers Threads) {
    for (Group &Each : Groups)
      Each.Answers = Each.Owner->lookup(Each.Addresses, Wanted, Threads);
  }
  /// After resolve: finds a line for each address whose line is zero.
  void approximate(Workers Threads) {
    for (Group &Each : Groups)
      Each.NonzeroLines = Each.Owner->frames(
          Each.Addresses, dwarf::Depth::NonzeroLines, Threads);
  }
  /// After resolve, and safe on any thread.
  Resolved operator[](Index Which) const {
    auto [GroupIndex, InGroup] = Slots[Which];
    const Group &In = Groups[GroupIndex];
    Resolved Found{In.Owner, In.Answers.Symbols[InGroup],
                   In.Answers.frames(InGroup)};
    if (InGroup < In.NonzeroLines.size() && !Found.Frames.empty() &&
        Found.Frames[0].Line == 0)
      for (const dwarf::Frame &Row : In.NonzeroLines[InGroup])
        Found.Approximate = Row.Line != 0 ? &Row : nullptr;
    return Found;
  }

private:
  struct Group {
    Module *Owner = nullptr;
    std::vector<LinkAddress> Addresses;
    Module::Answers Answers;
    dwarf::FrameTable NonzeroLines;
  };
  struct Slot {
    uint32_t Group = 0, InGroup = 0;
  };

  uint32_t groupOf(Module &Owner) {
    if (!Slots.empty() && Groups[Slots.back().Group].Owner == &Owner)
      return Slots.back().Group;
    auto [Known, IsNew] = GroupByOwner.try_emplace(&Owner, Groups.size());
    if (IsNew)
      Groups.push_back({&Owner});
    if (Slots.empty())
      Groups[0].Addresses.reserve(Slots.capacity());
    return Known->second;
  }

  std::vector<Group> Groups;
  llvm::DenseMap<Module *, uint32_t> GroupByOwner;
  std::vector<Slot> Slots;
  /// By a hash of the address: where it was last put in its group. Hot
  /// addresses stay here, so they are looked up once however often they come.
  static constexpr unsigned RecentBits = 12;
  std::vector<uint32_t> Recent = std::vector<uint32_t>(1U << RecentBits);
};

} // namespace llperf::requests
