#include "Ingest/AddressLocator.h"

namespace llperf {

AddressLocator::Slice AddressLocator::sliceOf(const Mapping &Found,
                                              RuntimeAddress Inside,
                                              CpuMode Mode) {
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
  const Mapping *Found = Processes.spaces().find(Now.spaceOf(Mode), Inside);
  if (!Found || !Found->Executable)
    return {};
  const MappedObject &Object = Processes.objects()[Found->Object];
  const Slice Near = sliceOf(*Found, Inside, Mode);
  const uint64_t Key = Near.keyOf(Inside, IsReturnAddress);
  if (!Object.JitDumpPath.empty() && Object.MonotonicClock) {
    Location Where = placeOf(Key);
    if (SampleTime)
      Where.Time = Code.jitLoads(Found->Object).standIn(Inside, *SampleTime);
    return Keys.location(Where);
  }
  sliceNear(Inside, Near.Space) = Near;
  return locateKey(Key);
}

Location AddressLocator::placeOf(uint64_t Key) const {
  const bool IsReturnAddress = Key % 2 != 0;
  const auto &[Object, Mode, Start, Bias] = Blocks[(Key / 2 >> BlockBits) - 1];
  const uint64_t Position = Start + (Key / 2 & LastInBlock) + IsReturnAddress;
  return {.Object = Object,
          .Mode = Mode,
          .IsReturnAddress = IsReturnAddress,
          .Position = Position,
          .RanAt = RuntimeAddress(KeepAddresses ? Position - Bias : 0)};
}

LocationId AddressLocator::locateOutsideCode(RuntimeAddress Address,
                                             CpuMode Mode) {
  const Mapping *Found = Processes.spaces().find(Now.spaceOf(Mode), Address);
  return Keys.location(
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
                  Processes.spaces().findInKernel(Now.Kernel, Address);
  return locate(Address, InKernel ? CpuMode::Kernel : CpuMode::User);
}

} // namespace llperf
