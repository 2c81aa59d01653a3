#include "Ingest/AddressLocator.h"

namespace llperf {

AddressLocator::Stretch AddressLocator::stretchOf(const Mapping &Found,
                                                  RuntimeAddress Inside,
                                                  CpuMode Mode) {
  constexpr uint64_t LastInBlock = (uint64_t(1) << BlockBits) - 1;
  const uint64_t Position = Inside.Value + Found.Bias;
  const uint64_t Place = Position & LastInBlock;
  const uint64_t Before = std::min(Inside - Found.First, Place);
  const uint64_t After = std::min(Found.Last - Inside, LastInBlock - Place);
  // From one, since no key may be zero.
  const uint64_t Block =
      uint64_t(1) + Blocks({Found.Object, Mode, Position - Place,
                            KeepAddresses ? Found.Bias : 0});
  return {Inside - Before, Before + 1 + After,
          (Block << BlockBits) + Place - Inside.Value, Now.spaceOf(Mode)};
}

LocationId AddressLocator::locateCodeAfresh(RuntimeAddress Address,
                                            CpuMode Mode,
                                            bool IsReturnAddress) {
  // A call can be the last instruction of its mapping.
  const RuntimeAddress Inside = Address - IsReturnAddress;
  const Mapping *Found = Past.spaces().find(Now.spaceOf(Mode), Inside);
  if (!Found || !Found->Executable)
    return {};
  Location Where{.Object = Found->Object,
                 .Mode = Mode,
                 .IsReturnAddress = IsReturnAddress,
                 .Position = Address.Value + Found->Bias,
                 .RanAt = KeepAddresses ? Address : RuntimeAddress()};
  const MappedObject &Object = Past.objects()[Found->Object];
  if (!Object.JitDumpPath.empty() && Object.MonotonicClock) {
    if (SampleTime)
      Where.Time = Code.jitLoads(Found->Object).standIn(Inside, *SampleTime);
    return Counts.location(Where);
  }
  const Stretch Near = stretchOf(*Found, Inside, Mode);
  stretchNear(Inside, Near.Space) = Near;
  uint64_t &Known = Places[Near.keyOf(Inside, IsReturnAddress)];
  if (Known == 0)
    Known = Counts.location(Where).Index + uint64_t(1);
  return LocationId(Known - 1);
}

LocationId AddressLocator::locateOutsideCode(RuntimeAddress Address,
                                             CpuMode Mode) {
  const Mapping *Found = Past.spaces().find(Now.spaceOf(Mode), Address);
  return Counts.location(
      {.Object = Found ? Found->Object : ObjectRegistry::Unknown,
       .Mode = Mode <= CpuMode::GuestUser ? Mode : CpuMode::Unknown,
       .Position = Address.Value + (Found ? Found->Bias : 0),
       .RanAt = KeepAddresses ? Address : RuntimeAddress()});
}

LocationId AddressLocator::locateInEitherMode(RuntimeAddress Address) {
  if (LocationId Where = locateCode(Address, CpuMode::User, false))
    return Where;
  // Kernels lie in the upper half, or for 32 bits where their mapping says.
  bool InKernel = Address.Value > INT64_MAX ||
                  Past.spaces().findInKernel(Now.Kernel, Address);
  return locate(Address, InKernel ? CpuMode::Kernel : CpuMode::User);
}

} // namespace llperf
