#include "Requests/AddressBatch.h"

namespace llperf::requests {

uint32_t AddressBatch::groupOf(Module &Owner) {
  if (!Slots.empty() && Groups[Slots.back().Group].Owner == &Owner)
    return Slots.back().Group;
  auto [Known, IsNew] = GroupByOwner.try_emplace(&Owner, Groups.size());
  if (IsNew)
    Groups.push_back({&Owner});
  if (Slots.empty())
    Groups[0].Addresses.reserve(Slots.capacity());
  return Known->second;
}

AddressBatch::Index AddressBatch::add(Module &Owner, LinkAddress Where) {
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  uint32_t GroupIndex = groupOf(Owner);
  std::vector<LinkAddress> &Addresses = Groups[GroupIndex].Addresses;
  uint32_t &InGroup = Recent[(Where.Value * GoldenRatio) >> (64 - RecentBits)];
  if (InGroup >= Addresses.size() || Addresses[InGroup] != Where) {
    InGroup = static_cast<uint32_t>(Addresses.size());
    Addresses.push_back(Where);
  }
  Slots.push_back({GroupIndex, InGroup});
  return static_cast<Index>(Slots.size() - 1);
}

void AddressBatch::resolve(dwarf::Depth Wanted, Workers Threads) {
  for (Group &Each : Groups)
    Each.Answers = Each.Owner->lookup(Each.Addresses, Wanted, Threads);
}

} // namespace llperf::requests
