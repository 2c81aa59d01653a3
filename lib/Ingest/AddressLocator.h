#ifndef LLPERF_INGEST_ADDRESSLOCATOR_H
#define LLPERF_INGEST_ADDRESSLOCATOR_H

#include "Ingest/CodeCatalog.h"
#include "Ingest/History.h"
#include "Profile/CountTables.h"

#include <optional>
#include <vector>

namespace llperf {

/// Turns the addresses of one sample after another into locations. For one
/// thread.
class AddressLocator {
public:
  AddressLocator(const History &Past, CountTables &Counts, CodeCatalog &Code,
                 bool KeepAddresses)
      : Past(Past), Counts(Counts), Code(Code), KeepAddresses(KeepAddresses),
        Cache(1 << CacheBits) {}

  /// Without a time, JIT code is located by its address alone.
  void moveTo(const Moment &Next, std::optional<uint64_t> Time) {
    Now = Next;
    SampleTime = Time;
  }

  /// Nothing unless the address is in an executable mapping.
  LocationId locateCode(RuntimeAddress Address, CpuMode Mode,
                        bool IsReturnAddress) {
    Slot Wanted{Address, Now.spaceOf(Mode), {}, Mode, IsReturnAddress};
    Slot &Cached = slotOf(Address, Wanted.Space, IsReturnAddress);
    if (Cached.Address == Address && Cached.Space == Wanted.Space &&
        Cached.Mode == Mode && Cached.IsReturnAddress == IsReturnAddress)
      return Cached.Where;
    return locateCodeAfresh(Wanted, Cached);
  }

  /// An address that is known to have run gets a location wherever it is.
  LocationId locate(RuntimeAddress Address, CpuMode Mode) {
    LocationId Where = locateCode(Address, Mode, false);
    return Where ? Where : locateOutsideCode(Address, Mode);
  }

  /// Branch records do not say in which mode an address ran.
  LocationId locateInEitherMode(RuntimeAddress Address);

private:
  static constexpr unsigned CacheBits = 14;

  /// A default-made one is true: nothing is mapped in the empty space.
  struct Slot {
    RuntimeAddress Address;
    AddressSpaces::State Space;
    LocationId Where;
    CpuMode Mode = CpuMode::Unknown;
    bool IsReturnAddress = false;
  };

  Slot &slotOf(RuntimeAddress Address, AddressSpaces::State Space,
               bool IsReturnAddress) {
    uint64_t Key =
        Address.Value * 2 + IsReturnAddress + (uint64_t(Space.Index) << 32);
    return Cache[Key * 0x9e3779b97f4a7c15 >> (64 - CacheBits)];
  }
  LocationId locateCodeAfresh(Slot Wanted, Slot &Cached);
  LocationId locateOutsideCode(RuntimeAddress Address, CpuMode Mode);

  const History &Past;
  CountTables &Counts;
  CodeCatalog &Code;
  /// Whether locations keep their runtime addresses, as a listing shows them.
  bool KeepAddresses;
  Moment Now;
  std::optional<uint64_t> SampleTime;
  std::vector<Slot> Cache;
};

} // namespace llperf

#endif
