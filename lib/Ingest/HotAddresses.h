#ifndef LLPERF_INGEST_HOTADDRESSES_H
#define LLPERF_INGEST_HOTADDRESSES_H

#include "Ingest/AddressSpaces.h"
#include "Profile/CountTables.h"

#include <map>
#include <vector>

namespace llperf {

/// Counts samples that are no more than an address, once their row is known,
/// with one visit to memory where locating and counting them would take four.
class HotAddresses {
public:
  /// All but the address and the chain that decides a sample's row.
  struct Context {
    uint64_t TimeSlot = 0;
    EventId Event;
    ThreadId Thread;
    int32_t Cpu = 0;
    AddressSpaces::State Space;
    CpuMode Mode = CpuMode::Unknown;

    auto operator<=>(const Context &) const = default;
  };

  struct alignas(32) Entry {
    RuntimeAddress Address;
    Weight Pending;
    uint32_t Tag = 0, Row = 0;

    bool isKnown() const { return Tag != 0; }
  };

  explicit HotAddresses(CountTables &Counts);

  /// For the samples that follow.
  void enter(const Context &Next) {
    if (Next != Current)
      switchTo(Next);
  }

  /// A number for the context that was entered last, until the next flush.
  uint32_t tag() const { return CurrentTag; }

  /// Where to look first, for prefetching.
  const void *likelyPlace(RuntimeAddress Address) const {
    return &Entries[home(Address, CurrentTag)];
  }

  /// If the entry is not known, it can be given to remember.
  Entry &find(RuntimeAddress Address, bool EndsInJunk) {
    return probe(Address, CurrentTag + EndsInJunk);
  }
  void remember(Entry &Free, RuntimeAddress Address, bool EndsInJunk,
                uint32_t Row);

  /// Hands all that was counted here to the tables.
  void flush();

private:
  size_t home(RuntimeAddress Address, uint32_t Tag) const {
    uint64_t Key = Address.Value + (uint64_t(Tag / 2) << 40);
    return Key * 0x9e3779b97f4a7c15 >> Shift;
  }
  Entry &probe(RuntimeAddress Address, uint32_t Tag) {
    for (size_t At = home(Address, Tag);; At = (At + 1) & Mask)
      if (Entry &Here = Entries[At];
          (Here.Address == Address && Here.Tag == Tag) || !Here.isKnown())
        return Here;
  }
  void switchTo(const Context &Next);
  std::vector<Entry> replaceTable(size_t Size);

  CountTables &Counts;
  std::vector<Entry> Entries;
  size_t Used = 0, Mask = 0;
  unsigned Shift = 0;
  /// Tags are even, and never zero.
  std::map<Context, uint32_t> Tags;
  Context Current;
  uint32_t CurrentTag = 0;
};

} // namespace llperf

#endif
