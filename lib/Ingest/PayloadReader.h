#ifndef LLPERF_INGEST_PAYLOADREADER_H
#define LLPERF_INGEST_PAYLOADREADER_H

#include "Profile/CountTables.h"
#include "Profile/Query.h"
#include "Tracepoints/Formats.h"

namespace llperf {

/// Takes from a tracepoint's payload only the bytes that the query asks for, so
/// that samples that agree in those count as one. For one thread.
class PayloadReader {
public:
  PayloadReader(std::span<const TraceFormat> Formats, const Query &Wanted,
                CountTables &Counts);

  /// False if the payload lacks a field that is wanted.
  bool read(uint32_t Event, Bytes Raw, PayloadId &Into);
  /// The value of the field that the query weighs by, if the event has it.
  std::optional<int64_t> weightIn(uint32_t Event, Bytes Raw) const;

  /// What read numbered.
  struct Stored {
    uint32_t Event;
    std::string_view Payload;
  };
  static Stored stored(const CountTables &Counts, PayloadId Which);

private:
  struct Plan {
    std::vector<FieldLayout> Kept;
    const FieldLayout *Weight = nullptr;
  };

  CountTables &Counts;
  /// By event.
  std::vector<Plan> Plans;
  std::string Scratch;
};

} // namespace llperf

#endif
