#include "Ingest/AddressLocator.h"

namespace llperf {

LocationId AddressLocator::locateCodeAfresh(Slot Wanted, Slot &Cached) {
  // A call can be the last instruction of its mapping.
  const Mapping *Found =
      Past.spaces().find(Wanted.Space, Wanted.Address - Wanted.IsReturnAddress);
  // Junk is mostly distinct, and would only crowd the cache.
  if (!Found || !Found->Executable)
    return {};
  Location Where{.Object = Found->Object,
                 .Mode = Wanted.Mode,
                 .IsReturnAddress = Wanted.IsReturnAddress,
                 .Position = Wanted.Address.Value + Found->Bias,
                 .RanAt = KeepAddresses ? Wanted.Address : RuntimeAddress()};
  const MappedObject &Object = Past.objects()[Found->Object];
  if (!Object.JitDumpPath.empty() && Object.MonotonicClock) {
    if (SampleTime)
      Where.Time =
          Code.jitLoads(Found->Object)
              .standIn(Wanted.Address - Wanted.IsReturnAddress, *SampleTime);
    return Counts.location(Where);
  }
  Wanted.Where = Counts.location(Where);
  Cached = Wanted;
  return Wanted.Where;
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
