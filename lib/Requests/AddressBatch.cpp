#include "Requests/AddressBatch.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf::requests {

uint32_t AddressBatch::groupOf(Module &Owner) {
  if (!Slots.empty() && Groups[Slots.back().Group].Owner == &Owner)
    return Slots.back().Group;
  size_t Index =
      llvm::find_if(Groups, [&](const Group &G) { return G.Owner == &Owner; }) -
      Groups.begin();
  if (Index == Groups.size())
    Groups.push_back({&Owner});
  return static_cast<uint32_t>(Index);
}

AddressBatch::Ticket AddressBatch::add(Module &Owner, LinkAddress Where) {
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  uint32_t GroupIndex = groupOf(Owner);
  std::vector<LinkAddress> &Addresses = Groups[GroupIndex].Addresses;
  uint32_t &Index = Recent[(Where.Value * GoldenRatio) >> (64 - RecentBits)];
  if (Index >= Addresses.size() || Addresses[Index] != Where) {
    Index = static_cast<uint32_t>(Addresses.size());
    Addresses.push_back(Where);
  }
  Slots.push_back({GroupIndex, Index});
  return nextTicket() - 1;
}

void AddressBatch::resolve(dwarf::Depth Wanted, unsigned Threads) {
  for (Group &Each : Groups) {
    Each.Answers = Each.Owner->lookup(Each.Addresses, Wanted, Threads);
    for (size_t Index = 0; Index < Each.Addresses.size(); ++Index) {
      const SymbolEntry *Symbol = Each.Answers.Symbols[Index];
      if (Symbol && Each.Answers.frames(Index).empty()) {
        Each.SymbolFiles.resize(Each.Addresses.size());
        Each.SymbolFiles[Index] = Each.Owner->sourceFileOf(*Symbol);
      }
    }
  }
}

Resolved AddressBatch::operator[](Ticket Held) const {
  auto [GroupIndex, Index] = Slots[Held];
  const Group &Owner = Groups[GroupIndex];
  return {Owner.Answers.Symbols[Index],
          Owner.SymbolFiles.empty() ? "" : Owner.SymbolFiles[Index],
          Owner.Answers.frames(Index)};
}

} // namespace llperf::requests
