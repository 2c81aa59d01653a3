#include "Profile/CountTables.h"

#include "Profile/Normalize.h"

#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <cstddef>

namespace llperf {
namespace {

uint64_t mix(uint64_t A, uint64_t B) {
  auto Product = static_cast<__uint128_t>(A ^ 0x9e3779b97f4a7c15) *
                 (B ^ 0xd1b54a32d192ed03);
  return static_cast<uint64_t>(Product) ^ static_cast<uint64_t>(Product >> 64);
}

uint64_t pack(uint32_t High, uint32_t Low) {
  return uint64_t(High) << 32 | Low;
}

/// Finds rows of a table by content. Unlike a map it stores no second copy of
/// the keys, which would double the memory of a large profile.
class RowIndex {
public:
  /// The row that Matches accepts. If there is none, NewRow is entered.
  template <typename Predicate>
  size_t findOrAdd(uint64_t Hash, size_t NewRow, Predicate Matches) {
    if (NewRow * 2 >= Slots.size())
      grow();
    uint32_t Tag = static_cast<uint32_t>(Hash);
    for (size_t At = Tag & Mask;; At = (At + 1) & Mask) {
      Slot &Here = Slots[At];
      if (Here.Row == Free) {
        Here = {Tag, static_cast<uint32_t>(NewRow)};
        return NewRow;
      }
      if (Here.Tag == Tag && Matches(Here.Row))
        return Here.Row;
    }
  }

private:
  static constexpr uint32_t Free = UINT32_MAX;
  struct Slot {
    uint32_t Tag = 0, Row = Free;
  };

  void grow() {
    std::vector<Slot> Old(std::max<size_t>(1024, Slots.size() * 2));
    Old.swap(Slots);
    Mask = Slots.size() - 1;
    for (const Slot &Entry : Old) {
      if (Entry.Row == Free)
        continue;
      size_t At = Entry.Tag & Mask;
      while (Slots[At].Row != Free)
        At = (At + 1) & Mask;
      Slots[At] = Entry;
    }
  }

  std::vector<Slot> Slots;
  size_t Mask = 0;
};

} // namespace

struct CountTables::Indexes {
  RowIndex Locations, Stacks, Accesses, Payloads, Samples;
};

CountTables::CountTables() : Index(std::make_unique<Indexes>()) {}
CountTables::CountTables(CountTables &&) noexcept = default;
CountTables::~CountTables() = default;

LocationId CountTables::location(const Location &Where) {
  uint64_t Hash = mix(Where.Position ^ mix(Where.Time, Where.RanAt.Value),
                      pack(Where.Object.Index, Where.IsReturnAddress));
  size_t Row =
      Index->Locations.findOrAdd(Hash, Locations.size(), [&](size_t Known) {
        return Locations[Known].identity() == Where.identity();
      });
  return Row == Locations.size() ? Locations.add(Where) : LocationId(Row);
}

StackId CountTables::stack(StackId Caller, LocationId Where) {
  size_t Row = Index->Stacks.findOrAdd(
      mix(Caller.Index, Where.Index), Stacks.size(), [&](size_t Known) {
        return Stacks[Known].Caller == Caller && Stacks[Known].Where == Where;
      });
  return Row == Stacks.size() ? Stacks.add({Caller, Where}) : StackId(Row);
}

AccessId CountTables::access(const DataAccess &Touched) {
  uint64_t Hash =
      mix(Touched.Address.Value ^ mix(Touched.Source, Touched.Latency),
          pack(Touched.Mapping.Index, Touched.Variable.Index));
  size_t Row =
      Index->Accesses.findOrAdd(Hash, Accesses.size(), [&](size_t Known) {
        return Accesses[Known] == Touched;
      });
  return Row == Accesses.size() ? Accesses.add(Touched) : AccessId(Row);
}

PayloadId CountTables::payload(std::string_view Bytes) {
  size_t Row = Index->Payloads.findOrAdd(
      llvm::xxh3_64bits(llvm::StringRef(Bytes)), PayloadEnds.size(),
      [&](size_t Known) { return (*this)[PayloadId(Known)] == Bytes; });
  if (Row == PayloadEnds.size())
    PayloadEnds.push_back(PayloadBytes.append(Bytes).size());
  return PayloadId(Row);
}

uint32_t CountTables::count(const SampleKey &Key, Weight Cost) {
  uint64_t Rare = mix(Key.Time ^ pack(Key.Cgroup.Index, Key.Event.Index),
                      pack(Key.BranchFrom.Index, Key.Cpu));
  if (Key.Payload || Key.Access)
    Rare = mix(Rare, pack(Key.Payload.Index, Key.Access.Index));
  uint64_t Hash =
      mix(pack(Key.Where.Index, Key.Stack.Index), Rare ^ Key.Thread.Index);
  size_t Row =
      Index->Samples.findOrAdd(Hash, Samples.size(), [&](size_t Known) {
        return Samples[Known].Key == Key;
      });
  if (Row == Samples.size())
    Samples.push_back({Key, Cost});
  else
    Samples[Row].Cost += Cost;
  return Row;
}

ObjectId CountTables::busiestObject() const {
  std::vector<uint64_t> Sums;
  for (const auto &[Key, Cost] : Samples) {
    size_t Object = Locations[Key.Where].Object.Index;
    Sums.resize(std::max(Sums.size(), Object + 1));
    Sums[Object] += Cost.Samples;
  }
  return Sums.empty() ? ObjectId()
                      : ObjectId(std::max_element(Sums.begin(), Sums.end()) -
                                 Sums.begin());
}

void CountTables::add(CountTables Other) {
  Other.Index.reset();
  std::vector<LocationId> NewLocations;
  NewLocations.reserve(Other.Locations.size());
  for (const Location &Where : Other.Locations)
    NewLocations.push_back(location(Where));
  std::vector<StackId> NewStacks;
  NewStacks.reserve(Other.Stacks.size());
  for (const StackNode &Node : Other.Stacks)
    NewStacks.push_back(stack(renumbered(Node.Caller, NewStacks),
                              renumbered(Node.Where, NewLocations)));
  std::vector<AccessId> NewAccesses;
  for (DataAccess Touched : Other.Accesses) {
    Touched.Variable = renumbered(Touched.Variable, NewLocations);
    NewAccesses.push_back(access(Touched));
  }
  std::vector<PayloadId> NewPayloads(Other.payloadCount());
  for (size_t Row = 0; Row < NewPayloads.size(); ++Row)
    NewPayloads[Row] = payload(Other[PayloadId(Row)]);
  std::vector<uint32_t> NewRows;
  NewRows.reserve(Other.Samples.size());
  for (auto [Key, Cost] : Other.Samples) {
    Key.Where = renumbered(Key.Where, NewLocations);
    Key.Stack = renumbered(Key.Stack, NewStacks);
    Key.BranchFrom = renumbered(Key.BranchFrom, NewLocations);
    Key.Access = renumbered(Key.Access, NewAccesses);
    Key.Payload = renumbered(Key.Payload, NewPayloads);
    NewRows.push_back(count(Key, Cost));
  }
  Listing.reserve(Listing.size() + Other.Listing.size());
  for (ListedSample Sample : Other.Listing) {
    Sample.Row = NewRows[Sample.Row];
    list(Sample);
  }
}

void CountTables::moveInto(Profile &Into) && {
  Index.reset();
  Into.Locations = std::move(Locations);
  Into.Stacks = std::move(Stacks);
  Into.Accesses = std::move(Accesses);
  Into.Samples = std::move(Samples);
  Into.Listing = std::move(Listing);
}

} // namespace llperf
