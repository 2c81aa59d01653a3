#pragma once

#include "Ingest/History.h"
#include "PerfData/SampleDecoder.h"
#include "Support/Interner.h"

namespace llperf {

/// Keeps the records other than samples that a listing is to show, in the words
/// of `perf script`.
class RecordList {
public:
  RecordList(const SampleDecoder &Decoder, const Query &Wanted)
      : Decoder(Decoder), Wanted(Wanted) {}

  void note(const Record &From, uint64_t Number);
  /// Once the history is complete, and before it is moved.
  void findThreads(History &Processes);
  /// Into has the history's threads.
  void moveInto(Profile &Into) &&;

private:
  /// The thread that wrote it, the one that it is about, its CPU and its text.
  using Look =
      std::tuple<int32_t, int32_t, int32_t, int32_t, int32_t, uint32_t>;

  const SampleDecoder &Decoder;
  const Query &Wanted;
  Interner<std::string> Texts;
  Interner<Look> Looks;
  Interner<std::pair<uint32_t, ThreadId>> NamedLooks;
  std::vector<ListedRecord> Records;
};

} // namespace llperf
