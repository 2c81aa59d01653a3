#include "Profile/CountTables.h"

#include "Profile/Normalize.h"

#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <ranges>

namespace llperf {
namespace {

constexpr size_t FetchedAhead = 32;

uint64_t mix(uint64_t A, uint64_t B) {
  auto Product = static_cast<__uint128_t>(A ^ 0x9e3779b97f4a7c15) *
                 (B ^ 0xd1b54a32d192ed03);
  return static_cast<uint64_t>(Product) ^ static_cast<uint64_t>(Product >> 64);
}

uint64_t pack(uint32_t High, uint32_t Low) {
  return uint64_t(High) << 32 | Low;
}

uint64_t hashOf(const Location &Where) {
  return mix(Where.Position ^ mix(Where.Time, Where.RanAt.Value),
             pack(Where.Object.Index, Where.IsReturnAddress));
}

/// Finds rows of a table by content. Unlike a map it stores no second copy of
/// the keys, which would double the memory of a large profile.
class RowIndex {
public:
  /// The row that Matches accepts. If there is none, NewRow is entered.
  template <typename Predicate>
  size_t findOrAdd(uint64_t Hash, size_t NewRow, Predicate Matches) {
    reserve(Used + 1);
    uint32_t Tag = static_cast<uint32_t>(Hash);
    for (size_t At = Tag & Mask;; At = (At + 1) & Mask) {
      Slot &Here = Slots[At];
      if (Here.Row == Free) {
        Here = {Tag, static_cast<uint32_t>(NewRow)};
        ++Used;
        return NewRow;
      }
      if (Here.Tag == Tag && Matches(Here.Row))
        return Here.Row;
    }
  }

  void reserve(size_t Rows) {
    if (Rows * 2 > Slots.size()) [[unlikely]]
      growTo(std::bit_ceil(std::max<size_t>(Rows * 2, 1024)));
  }
  void prefetch(uint32_t Hash) const {
    __builtin_prefetch(Slots.data() + (Hash & Mask));
  }
  /// Best a while after prefetch, since it reads the slot.
  template <typename T> void prefetchRow(uint32_t Hash, const T *Rows) const {
    if (Slots.empty() || Slots[Hash & Mask].Row == Free)
      return;
    const auto *Row = reinterpret_cast<const char *>(Rows) +
                      sizeof(T) * Slots[Hash & Mask].Row;
    __builtin_prefetch(Row);
    __builtin_prefetch(Row + sizeof(T) - 1);
  }

private:
  static constexpr uint32_t Free = UINT32_MAX;
  struct Slot {
    uint32_t Tag = 0, Row = Free;
  };

  void growTo(size_t Size) {
    std::vector<Slot> Old(Size);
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
  size_t Used = 0, Mask = 0;
};

} // namespace

struct CountTables::Indexes {
  RowIndex Locations, Stacks, Accesses, Payloads, Samples;
  /// By stack. A hash comes from the locations alone, not from the caller's id,
  /// so all of a stack's slots can be fetched before the first is looked at.
  std::vector<uint32_t> StackHashes;
  /// By location: the stack of that frame alone. Without frame pointers most
  /// are such, and they come in order.
  std::vector<StackId> Roots;

  size_t findOrAddRoot(LocationId Where, size_t NewRow) {
    if (Where.Index >= Roots.size())
      Roots.resize(std::bit_ceil(Where.Index + size_t(1)));
    StackId &Root = Roots[Where.Index];
    if (!Root)
      Root = StackId(NewRow);
    return Root.Index;
  }

  struct Step {
    LocationId Where;
    uint32_t Hash;
    StackId Node;
  };
  /// The last whole stack, outermost first. The next mostly starts the same
  /// way.
  std::vector<Step> LastStack;

  std::vector<std::pair<SampleCount, uint32_t>> QueueWithHashes;
  uint32_t LastRow = 0;
};

CountTables::CountTables() : Index(std::make_unique<Indexes>()) {}
CountTables::CountTables(CountTables &&) noexcept = default;
CountTables::~CountTables() = default;

void CountTables::prefetch(const Location &Where) const {
  Index->Locations.prefetch(hashOf(Where));
}

LocationId CountTables::location(const Location &Where) {
  size_t Row = Index->Locations.findOrAdd(
      hashOf(Where), Locations.size(), [&](size_t Known) {
        return Locations[Known].identity() == Where.identity();
      });
  return Row == Locations.size() ? Locations.add(Where) : LocationId(Row);
}

StackId CountTables::stack(StackNode Node, uint32_t Hash) {
  size_t Row = Node.Caller ? Index->Stacks.findOrAdd(
                                 Hash, Stacks.size(),
                                 [&](size_t Known) {
                                   return Stacks[Known].Caller == Node.Caller &&
                                          Stacks[Known].Where == Node.Where;
                                 })
                           : Index->findOrAddRoot(Node.Where, Stacks.size());
  if (Row != Stacks.size())
    return StackId(Row);
  Index->StackHashes.push_back(Hash);
  return Stacks.add(Node);
}

StackId CountTables::stack(StackId Caller, LocationId Where) {
  return stack({Caller, Where},
               mix(Caller ? Index->StackHashes[Caller.Index] : 0, Where.Index));
}

StackId CountTables::stack(std::span<const LocationId> Frames) {
  std::vector<Indexes::Step> &Path = Index->LastStack;
  const size_t Shared =
      std::ranges::mismatch(Path, Frames | std::views::reverse, {},
                            &Indexes::Step::Where)
          .in1 -
      Path.begin();
  Path.resize(Frames.size());
  auto [Where, Hash, Node] = Shared == 0 ? Indexes::Step() : Path[Shared - 1];
  for (size_t Depth = Shared; Depth < Path.size(); ++Depth) {
    Where = Frames[Frames.size() - 1 - Depth];
    Hash = mix(Hash, Where.Index);
    Index->Stacks.prefetch(Hash);
    Path[Depth] = {Where, Hash};
  }
  for (Indexes::Step &Next : std::span(Path).subspan(Shared))
    Node = Next.Node = stack({Node, Next.Where}, Next.Hash);
  return Node;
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

void CountTables::count(const SampleKey &Key, Weight Cost) {
  uint64_t Rare = mix(Key.Time ^ pack(Key.Cgroup.Index, Key.Event.Index),
                      pack(Key.BranchFrom.Index, Key.Cpu));
  if (Key.Payload || Key.Access)
    Rare = mix(Rare, pack(Key.Payload.Index, Key.Access.Index));
  uint64_t Hash =
      mix(pack(Key.Where.Index, Key.Stack.Index), Rare ^ Key.Thread.Index);
  Index->Samples.prefetch(Hash);
  Index->QueueWithHashes.emplace_back(SampleCount{Key, Cost}, Hash);
  if (Index->QueueWithHashes.size() == FetchedAhead)
    emptyQueue();
}

void CountTables::emptyQueue() {
  for (const auto &[Next, Hash] : Index->QueueWithHashes)
    Index->Samples.prefetchRow(Hash, Samples.data());
  for (const auto &[Next, Hash] : Index->QueueWithHashes) {
    const size_t Row =
        Index->Samples.findOrAdd(Hash, Samples.size(), [&](size_t Known) {
          return Samples[Known].Key == Next.Key;
        });
    if (Row == Samples.size())
      Samples.push_back(Next);
    else
      addTo(Row, Next.Cost);
    Index->LastRow = Row;
  }
  Index->QueueWithHashes.clear();
}

uint32_t CountTables::lastRow() {
  emptyQueue();
  return Index->LastRow;
}

void CountTables::expect(size_t Rows) {
  // Capacity that is never touched is free, but an index is touched all over,
  // and later calls mostly bring the same rows again.
  Locations.reserve(std::bit_ceil(Locations.size() + Rows));
  Samples.reserve(std::bit_ceil(Samples.size() + Rows));
  Index->Locations.reserve(Rows);
  Index->Samples.reserve(Rows);
}

std::vector<StackId>
CountTables::addStacks(Table<StackNode> &Others,
                       const std::vector<LocationId> &NewLocations) {
  std::vector<uint32_t> Hashes;
  Hashes.reserve(Others.size());
  for (auto &[Caller, Where] : Others) {
    Where = NewLocations[Where.Index];
    Hashes.push_back(mix(Caller ? Hashes[Caller.Index] : 0, Where.Index));
  }
  std::vector<StackId> NewStacks;
  NewStacks.reserve(Others.size());
  for (size_t Row = 0; Row < Others.size(); ++Row) {
    Index->Stacks.prefetch(
        Hashes[std::min(Row + FetchedAhead, Others.size() - 1)]);
    NewStacks.push_back(
        stack({renumbered(Others[Row].Caller, NewStacks), Others[Row].Where},
              Hashes[Row]));
  }
  return NewStacks;
}

void CountTables::add(CountTables Other) {
  Other.emptyQueue();
  Other.Index.reset();
  std::vector<LocationId> NewLocations;
  NewLocations.reserve(Other.Locations.size());
  for (const Location &Where : Other.Locations)
    NewLocations.push_back(location(Where));
  const std::vector<StackId> NewStacks = addStacks(Other.Stacks, NewLocations);
  std::vector<AccessId> NewAccesses;
  for (DataAccess Touched : Other.Accesses) {
    Touched.Variable = renumbered(Touched.Variable, NewLocations);
    NewAccesses.push_back(access(Touched));
  }
  std::vector<PayloadId> NewPayloads(Other.payloadCount());
  for (size_t Row = 0; Row < NewPayloads.size(); ++Row)
    NewPayloads[Row] = payload(Other[PayloadId(Row)]);
  std::vector<uint32_t> NewRows;
  for (auto [Key, Cost] : Other.Samples) {
    Key.Where = renumbered(Key.Where, NewLocations);
    Key.Stack = renumbered(Key.Stack, NewStacks);
    Key.BranchFrom = renumbered(Key.BranchFrom, NewLocations);
    Key.Access = renumbered(Key.Access, NewAccesses);
    Key.Payload = renumbered(Key.Payload, NewPayloads);
    count(Key, Cost);
    if (!Other.Listing.empty())
      NewRows.push_back(lastRow());
  }
  Listing.reserve(Listing.size() + Other.Listing.size());
  for (ListedSample Sample : Other.Listing) {
    Sample.Row = NewRows[Sample.Row];
    list(Sample);
  }
}

void CountTables::moveInto(Profile &Into) && {
  emptyQueue();
  Index.reset();
  Into.Locations = std::move(Locations);
  Into.Stacks = std::move(Stacks);
  Into.Accesses = std::move(Accesses);
  Into.Samples = std::move(Samples);
  Into.Listing = std::move(Listing);
}

} // namespace llperf
