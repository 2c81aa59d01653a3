#ifndef LLPERF_INGEST_SAMPLECONTEXT_H
#define LLPERF_INGEST_SAMPLECONTEXT_H

#include "Ingest/AddressSpaces.h"
#include "Profile/Profile.h"
#include "Support/Interner.h"

namespace llperf {

/// All that decides a sample's row, but for its address and what follows that.
struct SampleContext {
  uint64_t TimeSlot = 0;
  EventId Event;
  ThreadId Thread;
  int32_t Cpu = -1;
  /// Of Mode.
  AddressSpaces::State Space;
  CpuMode Mode = CpuMode::Unknown;
  /// Kept here so that the rest of an address fits a word beside a context's
  /// number.
  uint16_t HighAddressBits = 0;

  static constexpr unsigned LowAddressBits = 48;

  SampleKey key() const {
    return {.Event = Event, .Thread = Thread, .Cpu = Cpu, .Time = TimeSlot};
  }

  bool operator==(const SampleContext &) const = default;
  template <typename H>
  friend H AbslHashValue(H State, const SampleContext &Of) {
    return H::combine(std::move(State), Of.TimeSlot, Of.Event, Of.Thread,
                      Of.Cpu, Of.Space, Of.Mode, Of.HighAddressBits);
  }
};

/// Numbers contexts from zero. Samples mostly have the context of the last.
class ContextNumbers {
public:
  uint32_t operator()(const SampleContext &Next) {
    if (Known.size() == 0 || Known[Last] != Next)
      Last = Known(Next);
    return Last;
  }
  const SampleContext &operator[](uint32_t Number) const {
    return Known[Number];
  }
  size_t size() const { return Known.size(); }

private:
  Interner<SampleContext> Known;
  uint32_t Last = 0;
};

} // namespace llperf

#endif
