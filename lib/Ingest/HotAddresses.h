#ifndef LLPERF_INGEST_HOTADDRESSES_H
#define LLPERF_INGEST_HOTADDRESSES_H

#include "Ingest/AddressSpaces.h"
#include "Profile/CountTables.h"

#include <vector>

namespace llperf {

/// Counts samples at addresses that were seen before, with one visit to memory
/// where locating and counting them would take four.
class HotAddresses {
public:
  /// All but the address that decides a sample's row.
  struct Context {
    uint64_t TimeSlot = 0;
    EventId Event;
    ThreadId Thread;
    int32_t Cpu = 0;
    AddressSpaces::State Space;
    CpuMode Mode = CpuMode::Unknown;

    bool operator==(const Context &) const = default;
  };

  explicit HotAddresses(CountTables &Counts)
      : Counts(Counts), Slots(1 << SlotBits) {}

  // Tid only spreads the threads over the table.
  void prefetch(RuntimeAddress Address, int32_t Tid) {
    __builtin_prefetch(&slotOf(Address, Tid));
  }

  /// Returns false if the sample is not known here, and so was not counted.
  bool add(RuntimeAddress Address, int32_t Tid, const Context &Around,
           uint64_t Period) {
    Slot &Known = slotOf(Address, Tid);
    if (Known.Address != Address || Known.Around != Around)
      return false;
    Known.Pending += {1, Period};
    return true;
  }

  void remember(RuntimeAddress Address, int32_t Tid, const Context &Around,
                uint32_t Row) {
    Slot &Known = slotOf(Address, Tid);
    flush(Known);
    Known = {Address, Around, {}, Row};
  }

  /// Hands all that was counted here to the tables.
  void flush() {
    for (Slot &Known : Slots)
      flush(Known);
  }

private:
  static constexpr unsigned SlotBits = 15;

  struct alignas(64) Slot {
    RuntimeAddress Address;
    Context Around;
    Weight Pending;
    uint32_t Row = 0;
  };

  Slot &slotOf(RuntimeAddress Address, int32_t Tid) {
    uint64_t Key = Address.Value + (uint64_t(Tid) << 40);
    return Slots[Key * 0x9e3779b97f4a7c15 >> (64 - SlotBits)];
  }
  void flush(Slot &Known) {
    if (Known.Pending.Samples != 0)
      Counts.addTo(Known.Row, std::exchange(Known.Pending, {}));
  }

  CountTables &Counts;
  std::vector<Slot> Slots;
};

} // namespace llperf

#endif
