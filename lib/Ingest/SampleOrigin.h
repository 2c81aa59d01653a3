#pragma once

#include "Ingest/AddressSpaces.h"
#include "Profile/Profile.h"
#include "Support/Interner.h"

namespace llperf {

/// What a sample's fixed fields decide of its row, but for its address.
struct SampleOrigin {
  uint64_t TimeSlot = 0;
  EventId Event;
  ThreadId Thread;
  int32_t Cpu = -1;
  /// Of Mode.
  AddressSpaces::State Space;
  CpuMode Mode = CpuMode::Unknown;
  /// Kept here so that the rest of an address fits a word beside an origin's
  /// number.
  uint16_t HighAddressBits = 0;

  static constexpr unsigned LowAddressBits = 48;

  SampleContext context() const {
    return {.Event = Event,
            .Thread = Thread,
            .Input = InputId(0),
            .Cpu = Cpu,
            .Time = TimeSlot};
  }

  bool operator==(const SampleOrigin &) const = default;
  template <typename H>
  friend H AbslHashValue(H State, const SampleOrigin &Of) {
    return H::combine(std::move(State), Of.TimeSlot, Of.Event, Of.Thread,
                      Of.Cpu, Of.Space, Of.Mode, Of.HighAddressBits);
  }
};

/// Numbers origins from zero. Samples mostly have the origin of the last.
class OriginNumbers {
public:
  uint32_t operator()(const SampleOrigin &Next) {
    if (Known.size() == 0 || Known[Last] != Next)
      Last = Known(Next);
    return Last;
  }
  const SampleOrigin &operator[](uint32_t Number) const {
    return Known[Number];
  }
  size_t size() const { return Known.size(); }

private:
  Interner<SampleOrigin> Known;
  uint32_t Last = 0;
};

} // namespace llperf
