#include "Dwarf/Batch.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace llperf::dwarf {

namespace {

struct Request {
  uint64_t Address;
  uint32_t Index;
};

/// A radix sort on the bits that differ, since comparing addresses in no order
/// is all mispredicted branches, and no other thread can start before it ends.
void sortByAddress(std::vector<Request> &Requests) {
  constexpr unsigned Bits = 11, Buckets = 1 << Bits;

  auto Before = [](Request A, Request B) { return A.Address < B.Address; };
  if (std::is_sorted(Requests.begin(), Requests.end(), Before))
    return;
  uint64_t Differing = 0;
  for (Request Each : Requests)
    Differing |= Each.Address ^ Requests.front().Address;
  std::vector<Request> Sorted(Requests.size());
  for (unsigned Shift = 0; Shift < 64 && Differing >> Shift; Shift += Bits) {
    std::array<uint32_t, Buckets> Next{};
    for (Request Each : Requests)
      ++Next[(Each.Address >> Shift) % Buckets];
    uint32_t Total = 0;
    for (uint32_t &Count : Next)
      Total += std::exchange(Count, Total);
    for (Request Each : Requests)
      Sorted[Next[(Each.Address >> Shift) % Buckets]++] = Each;
    Requests.swap(Sorted);
  }
}

} // namespace

Batch::Batch(std::span<const LinkAddress> Addresses) {
  std::vector<Request> Requests;
  Requests.reserve(Addresses.size());
  for (LinkAddress Each : Addresses)
    Requests.push_back({Each.Value, uint32_t(Requests.size())});
  sortByAddress(Requests);
  Table.SlotOfRequest.resize(Requests.size());
  Distinct.reserve(Requests.size());
  for (Request Each : Requests) {
    if (Distinct.empty() || Distinct.back() != Each.Address)
      Distinct.push_back(Each.Address);
    Table.SlotOfRequest[Each.Index] = Distinct.size() - 1;
  }
  Table.Answers.resize(Distinct.size());
  Unanswered.resize(Distinct.size());
  std::iota(Unanswered.begin(), Unanswered.end(), 0);
}

bool Batch::retain(llvm::function_ref<bool(uint64_t)> Keep) {
  std::erase_if(Unanswered, [&](uint32_t Slot) {
    return !Table.Answers[Slot].empty() || !Keep(Distinct[Slot]);
  });
  return !Unanswered.empty();
}

std::vector<Batch::Group> Batch::groupBy(const RangeMap &Owners) const {
  std::map<uint64_t, Group> ByOwner;
  const RangeMap::Range *Range = nullptr;
  Group *Current = nullptr;
  for (uint32_t Slot : Unanswered) {
    uint64_t Address = Distinct[Slot];
    if (!Range || Address >= Range->High) {
      Range = Owners.find(Address);
      if (!Range)
        continue;
      Current = &ByOwner[Range->Value];
      Current->Owner = Range->Value;
    }
    Current->Addresses.push_back(Address);
    Current->Slots.push_back(Slot);
  }
  std::vector<Group> Result;
  Result.reserve(ByOwner.size());
  for (auto &[Owner, Each] : ByOwner)
    Result.push_back(std::move(Each));
  return Result;
}

void Batch::answer(Group &Asked, const FrameList &Found) {
  Asked.Frames = Found.Frames;
  uint32_t Start = 0;
  for (size_t I = 0; I < Found.Ends.size(); Start = Found.Ends[I++])
    Table.Answers[Asked.Slots[I]] = {Asked.Frames.data() + Start,
                                     Found.Ends[I] - Start};
}

void Batch::collect(std::vector<Group> Groups) {
  for (Group &Each : Groups)
    Table.Blocks.push_back(std::move(Each.Frames));
}

} // namespace llperf::dwarf
