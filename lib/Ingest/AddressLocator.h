#pragma once

#include "Ingest/CodeCatalog.h"
#include "Ingest/History.h"
#include "Ingest/WordMap.h"
#include "PerfData/Format.h"
#include "Profile/CountTables.h"
#include "Support/Interner.h"

namespace llperf {

/// Turns the addresses of one sample after another into locations. For one
/// thread.
class AddressLocator {
public:
  AddressLocator(const History &Processes, KeyTables &Keys, CodeCatalog &Code,
                 bool KeepAddresses)
      : Processes(Processes), Keys(Keys), Code(Code),
        KeepAddresses(KeepAddresses), Slices(1 << CacheBits) {}

  /// Without a time, JIT code is located by its address alone.
  void moveTo(const Moment &Next, std::optional<uint64_t> Time) {
    Now = Next;
    SampleTime = Time;
  }

  /// Nothing unless the address is in an executable mapping.
  LocationId locateCode(RuntimeAddress Address, CpuMode Mode,
                        bool IsReturnAddress) {
    const RuntimeAddress Inside = Address - IsReturnAddress;
    if (const Slice *Near = knownSlice(Inside, Now.spaceOf(Mode)))
      return locateKey(Near->keyOf(Inside, IsReturnAddress));
    return locateCodeAfresh(Address, Mode, IsReturnAddress);
  }

  /// The inner loop of counting call chains: locates the return addresses from
  /// First on, for as long as they were seen before and Accepts says yes. That
  /// must not change its mind. Returns where it stopped.
  template <typename Test>
  [[gnu::noinline]] size_t
  locateKnownCallers(Words Chain, size_t First, CpuMode Mode,
                     std::vector<LocationId> &Into, Test Accepts) {
    const AddressSpaces::State Space = Now.spaceOf(Mode);
    if (!Space || Chain.Order.Swapped)
      return First;
    Callers.resize(1 << CallerBits);
    CachedCaller *const Cache = Callers.data();
    const size_t Had = Into.size();
    const size_t End = std::min<size_t>(Chain.Count, First + 64);
    Into.resize(Had + End - First);
    LocationId *Out = Into.data() + Had;
    // Callers are mostly in one binary.
    for (Slice Near; First < End; ++First) {
      const uint64_t Address =
          ByteOrder().load<uint64_t>(Chain.Data + 8 * First);
      const RuntimeAddress Inside(Address - 1);
      if (Inside - Near.First >= Near.Size) [[unlikely]] {
        const Slice *Other = knownSlice(Inside, Space);
        if (!Other ||
            Other->First.Value + (Other->Size - 1) >= chain_marker::Lowest - 1)
          break;
        Near = *Other;
      }
      const uint64_t Key = Near.keyOf(Inside, true);
      CachedCaller &Slot = Cache[Key * 0x9e3779b97f4a7c15 >> (64 - CallerBits)];
      if (Slot.Place != uint32_t(Key / 2) || Slot.Block != Key / 2 >> BlockBits)
          [[unlikely]] {
        const LocationId Where(Places[1].find(Key) - 1);
        if (!Where || !Accepts(Where))
          break;
        Slot = {uint32_t(Key / 2), uint32_t(Key / 2 >> BlockBits), Where};
      }
      *Out++ = Slot.Where;
    }
    Into.resize(Out - Into.data());
    return First;
  }

  /// Fetches what locating a sampled address will read.
  void prefetch(RuntimeAddress Address, AddressSpaces::State Space) {
    if (const Slice *Near = knownSlice(Address, Space))
      Places[0].prefetch(Near->keyOf(Address, /*IsReturnAddress=*/false));
  }

  /// An address that is known to have run gets a location wherever it is.
  LocationId locate(RuntimeAddress Address, CpuMode Mode) {
    LocationId Where = locateCode(Address, Mode, false);
    return Where ? Where : locateOutsideCode(Address, Mode);
  }

  /// Branch records do not say in which mode an address ran.
  LocationId locateInEitherMode(RuntimeAddress Address);

private:
  static constexpr unsigned CacheBits = 11, CallerBits = 15, BlockBits = 32;
  static constexpr uint64_t LastInBlock = (uint64_t(1) << BlockBits) - 1;

  /// The part of an executable mapping that lies in one block of positions.
  struct Slice {
    RuntimeAddress First;
    uint64_t Size = 0;
    /// Turns an address into the block's number and the place within it. Every
    /// process that maps the same code thus has the same keys.
    uint64_t KeyBias = 0;
    AddressSpaces::State Space;

    uint64_t keyOf(RuntimeAddress Inside, bool IsReturnAddress) const {
      return (Inside.Value + KeyBias) * 2 + IsReturnAddress;
    }
  };

  struct CachedCaller {
    uint32_t Place = 0, Block = 0;
    LocationId Where;
  };

  Slice &sliceNear(RuntimeAddress Address, AddressSpaces::State Space) {
    const uint64_t Key = (Address.Value >> 16) + (uint64_t(Space.Index) << 32);
    return Slices[Key * 0x9e3779b97f4a7c15 >> (64 - CacheBits)];
  }
  const Slice *knownSlice(RuntimeAddress Address, AddressSpaces::State Space) {
    const Slice &Near = sliceNear(Address, Space);
    return Near.Space == Space && Address - Near.First < Near.Size ? &Near
                                                                   : nullptr;
  }
  LocationId locateKey(uint64_t Key) {
    uint64_t &Known = Places[Key % 2][Key];
    if (Known == 0) [[unlikely]]
      Known = Keys.Locations.append(placeOf(Key)) + uint64_t(1);
    return LocationId(Known - 1);
  }
  Location placeOf(uint64_t Key) const;
  Slice sliceOf(const Mapping &Found, RuntimeAddress Inside, CpuMode Mode);
  LocationId locateCodeAfresh(RuntimeAddress Address, CpuMode Mode,
                              bool IsReturnAddress);
  LocationId locateOutsideCode(RuntimeAddress Address, CpuMode Mode);

  const History &Processes;
  KeyTables &Keys;
  CodeCatalog &Code;
  /// Whether locations keep their runtime addresses, as a listing shows them.
  bool KeepAddresses;
  Moment Now;
  std::optional<uint64_t> SampleTime;
  /// A cache of the accepted return addresses. It is denser than Places, and a
  /// look-up in it takes no branch that is hard to predict.
  std::vector<CachedCaller> Callers;
  /// A cache of the mappings.
  std::vector<Slice> Slices;
  /// By object, mode, the high bits of positions, and any bias that is kept.
  Interner<std::tuple<ObjectId, CpuMode, uint64_t, uint64_t>> Blocks;
  /// Locations, plus one, by their keys: of sampled addresses, and of return
  /// addresses, which are fewer and far more often looked for.
  std::array<WordMap, 2> Places;
};

} // namespace llperf
