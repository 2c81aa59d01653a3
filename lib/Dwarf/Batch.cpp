#include "Dwarf/Batch.h"

#include "Object/RadixSort.h"

#include <map>

namespace llperf::dwarf {

Batch::Batch(std::span<const LinkAddress> Requests) {
  std::vector<uint32_t> Order(Requests.size());
  std::iota(Order.begin(), Order.end(), 0);
  radixSort<11>(Order, [&](uint32_t Index) { return Requests[Index].Value; });
  Table.SlotOfRequest.resize(Requests.size());
  Distinct.reserve(Requests.size());
  for (uint32_t Index : Order) {
    if (Distinct.empty() || Distinct.back() != Requests[Index].Value)
      Distinct.push_back(Requests[Index].Value);
    Table.SlotOfRequest[Index] = Distinct.size() - 1;
  }
  Table.Answers.resize(Distinct.size());
  Table.Storage = std::make_shared<Arena>();
}

bool Batch::anyUnanswered(llvm::function_ref<bool(uint64_t)> Matters) const {
  for (size_t Slot = 0; Slot < Distinct.size(); ++Slot)
    if (Table.Answers[Slot].empty() && Matters(Distinct[Slot]))
      return true;
  return false;
}

std::vector<Batch::Group> Batch::groupBy(const RangeMap &Owners) const {
  return groupBy([&](uint64_t Address) {
    const RangeMap::Range *Found = Owners.find(Address);
    return Found ? std::optional(*Found) : std::nullopt;
  });
}

std::vector<Batch::Group> Batch::groupBy(
    llvm::function_ref<std::optional<RangeMap::Range>(uint64_t)> OwnerOf)
    const {
  // So that the frames of a run stay in the processor's cache until stored.
  constexpr size_t LongestRun = 1024;

  std::map<uint64_t, std::vector<Addresses>> ByOwner;
  for (size_t Slot = 0; Slot < Distinct.size();) {
    size_t First = Slot++;
    const std::optional<RangeMap::Range> Range =
        Table.Answers[First].empty() ? OwnerOf(Distinct[First]) : std::nullopt;
    if (!Range)
      continue;
    size_t Limit = std::min(Distinct.size(), First + LongestRun);
    while (Slot < Limit && Distinct[Slot] < Range->High &&
           Table.Answers[Slot].empty())
      ++Slot;
    ByOwner[Range->Value].emplace_back(&Distinct[First], Slot - First);
  }
  std::vector<Group> Result;
  Result.reserve(ByOwner.size());
  for (auto &[Owner, Runs] : ByOwner)
    Result.push_back({Owner, std::move(Runs)});
  return Result;
}

void Batch::answer(const Group &Asked,
                   llvm::function_ref<void(Addresses, FrameList &)> Find) {
  FrameList Found;
  for (Addresses Run : Asked.Runs) {
    Found.Frames.clear();
    Found.Ends.clear();
    Find(Run, Found);
    std::span<const Frame> Stored = Table.Storage->copy<Frame>(Found.Frames);
    size_t Slot = Run.data() - Distinct.data();
    uint32_t Start = 0;
    for (uint32_t End : Found.Ends) {
      Table.Answers[Slot++] = Stored.subspan(Start, End - Start);
      Start = End;
    }
  }
}

} // namespace llperf::dwarf
