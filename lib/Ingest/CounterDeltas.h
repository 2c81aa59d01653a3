#pragma once

#include "Ingest/RecordWindow.h"

namespace llperf {

/// Samples of `:S` events hold running totals. This turns each, in place, into
/// the growth since the counter's last sample, which lets chunks be counted
/// apart. A counter writes to one buffer, so batches bring its samples in
/// order.
class CounterDeltas {
public:
  CounterDeltas(const Header &Head, const SampleDecoder &Decoder);

  void rewrite(std::span<NumberedChunk> Batch);

private:
  const Header &Head;
  const SampleDecoder &Decoder;
  bool AnyReads = false;
  /// By id and, where each thread counts apart, by thread.
  std::map<std::pair<uint64_t, int32_t>, uint64_t> Totals;
};

} // namespace llperf
