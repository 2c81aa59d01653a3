#ifndef LLPERF_INGEST_ADDRESSLOCATOR_H
#define LLPERF_INGEST_ADDRESSLOCATOR_H

#include "Ingest/CodeCatalog.h"
#include "Ingest/History.h"
#include "Profile/CountTables.h"

#include <array>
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

  void moveTo(const Moment &Next) { Now = Next; }
  void setTime(uint64_t Time) { SampleTime = Time; }

  AddressSpaces::State spaceOf(CpuMode Mode) const {
    return Mode == CpuMode::User     ? Now.User
           : Mode == CpuMode::Kernel ? Now.Kernel
                                     : AddressSpaces::State();
  }
  /// Where locate looks first, for prefetching.
  const void *likelyPlace(RuntimeAddress Address, CpuMode Mode) {
    return &slotOf(Address, spaceOf(Mode), false);
  }

  /// Nothing unless the address is in an executable mapping.
  LocationId locateCode(RuntimeAddress Address, CpuMode Mode,
                        bool IsReturnAddress) {
    Slot Wanted{Address, spaceOf(Mode), {}, Mode, IsReturnAddress};
    Slot &Cached = slotOf(Address, Wanted.Space, IsReturnAddress);
    if (Cached.Address == Address && Cached.Space == Wanted.Space &&
        Cached.Mode == Mode && Cached.IsReturnAddress == IsReturnAddress)
      return Cached.Where;
    return locateCodeAfresh(Wanted, Cached);
  }

  /// Most addresses that are asked about are junk, far from any code.
  bool isUserCode(RuntimeAddress Address) {
    const uint64_t Region = Address.Value >> RegionBits;
    const auto &[Space, Known] = CodelessRegions[regionSlot(Region)];
    return !(Space == Now.User && Known == Region) && searchUserCode(Address);
  }

  /// An address that is known to have run gets a location wherever it is.
  LocationId locate(RuntimeAddress Address, CpuMode Mode) {
    LocationId Where = locateCode(Address, Mode, false);
    return Where ? Where : locateOutsideCode(Address, Mode);
  }

  /// Branch records do not say in which mode an address ran.
  LocationId locateInEitherMode(RuntimeAddress Address);

private:
  static constexpr unsigned CacheBits = 14, RegionBits = 22;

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
  static size_t regionSlot(uint64_t Region) {
    return Region * 0x9e3779b97f4a7c15 >> 56;
  }
  bool searchUserCode(RuntimeAddress Address);
  LocationId locateCodeAfresh(Slot Wanted, Slot &Cached);
  LocationId locateOutsideCode(RuntimeAddress Address, CpuMode Mode);

  const History &Past;
  CountTables &Counts;
  CodeCatalog &Code;
  /// Whether locations keep their runtime addresses, as a listing shows them.
  bool KeepAddresses;
  Moment Now;
  uint64_t SampleTime = 0;
  std::vector<Slot> Cache;
  std::array<std::pair<AddressSpaces::State, uint64_t>, 256> CodelessRegions{};
};

} // namespace llperf

#endif
