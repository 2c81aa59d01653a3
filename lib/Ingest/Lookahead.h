#pragma once

#include "PerfData/SampleDecoder.h"
#include "Profile/Query.h"

#include "absl/container/flat_hash_map.h"

#include <deque>

namespace llperf {

/// What a replay must know of the records that are read but not yet counted:
/// how old they are, and between which times others were lost.
class Lookahead {
public:
  Lookahead(const Header &Head, const SampleDecoder &Decoder);

  /// Returns its time, or zero. No loss that is still to be reported began
  /// before Settled, if that is not zero.
  uint64_t note(const Record &From, uint64_t Settled);
  /// That many records have been noted.
  void endChunk(uint64_t Records);

  /// The oldest time of the records after the first Counted.
  uint64_t oldestAfter(uint64_t Counted);
  std::vector<TimeRange> takeLosses() { return std::exchange(Losses, {}); }

private:
  const SampleDecoder &Decoder;
  /// A loss began at the last record of its own buffer. A buffer is known by
  /// its CPU, or else by the place of an id among those of its event.
  bool HasCpus;
  absl::flat_hash_map<uint64_t, uint32_t> BufferOfId;
  std::vector<uint64_t> LastInBuffer;
  std::vector<TimeRange> Losses;

  uint64_t OldestInChunk = UINT64_MAX;
  /// The ends and oldest times of the chunks that are older than all later
  /// ones.
  std::deque<std::pair<uint64_t, uint64_t>> Oldest;
};

} // namespace llperf
