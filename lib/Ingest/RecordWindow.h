#pragma once

#include "Ingest/History.h"
#include "Ingest/Lookahead.h"
#include "Ingest/RecordList.h"
#include "Ingest/TaskList.h"
#include "PerfData/Recording.h"
#include "PerfData/SampleDecoder.h"
#include "Support/Timings.h"

#include <array>

namespace llperf {

struct NumberedChunk : Chunk {
  /// Of its first record. It stands in for time in recordings that have none.
  uint64_t FirstNumber = 0;
  /// The rounds that had ended, and the newest time seen, at its end.
  uint64_t Rounds = 0, Newest = 0;
};

struct RecordTally {
  std::array<uint64_t, RecordTypeLimit> ByType{};
  /// By event. perf can report one loss in both kinds of record.
  std::vector<uint64_t> LostInBuffer, LostSamples;
  uint64_t Damaged = 0;
  /// Of the samples, switches, programs' starts, forks and exits.
  uint64_t FirstTime = UINT64_MAX, LastTime = 0;

  void noteTime(uint64_t Time) {
    // perf makes up a time of zero for what was there before the recording, and
    // a huge one for the sums of --off-cpu.
    if (int64_t(Time) > 0) {
      FirstTime = std::min(FirstTime, Time);
      LastTime = std::max(LastTime, Time);
    }
  }
};

/// Reads ahead of the counting, far enough that the history is complete for
/// every sample that it hands out.
///
/// perf empties each CPU's buffer in turn and then marks a round, so a record
/// can be older than those before it, but not than those two rounds before.
/// Where rounds are too long or missing, a file is read twice: once for the
/// history and once for the samples. So memory does not follow its size.
class RecordWindow {
public:
  RecordWindow(Recording &Input, const SampleDecoder &Decoder,
               History &Processes, const Query &Wanted, bool IsReplayed);

  /// Reads the next batch. It may run while the last one is counted.
  llvm::Error readMore(Timings::Scope &Progress);

  /// Brings the history up to date, and replaces Batch with the chunks that can
  /// now be counted, which may be none. Returns false when all have been.
  bool advance(std::vector<NumberedChunk> &Batch);

  const RecordTally &tally() const { return Tally; }
  RecordList &listed() { return Listed; }
  /// Empty unless the query asked for them.
  std::vector<RecordedTask> takeTasks() {
    return Tasks ? std::move(*Tasks).take() : std::vector<RecordedTask>();
  }

  // If IsReplayed, after advance.
  /// No record that is still to be handed out is older.
  uint64_t settledUntil() const { return Settled; }
  std::vector<TimeRange> takeLosses() { return Ahead->takeLosses(); }

private:
  enum class Phase : uint8_t { Streaming, HistoryOnly, SamplesOnly };

  struct PendingRecord {
    uint64_t Time;
    std::vector<uint8_t> Data;
  };

  void scan(NumberedChunk &Next);
  void noteOther(const uint8_t *Start, uint64_t Number);
  void applyUntil(uint64_t Until);
  void recycle(NumberedChunk &Used) { Spare.push_back(std::move(Used)); }

  Recording &Input;
  const SampleDecoder &Decoder;
  History &Processes;
  ByteOrder Order;
  size_t ChunksInBatch;
  bool WaitsForHistory;

  Phase Now = Phase::Streaming;
  bool Ended = false;
  std::deque<NumberedChunk> Waiting;
  std::vector<NumberedChunk> Spare;
  uint64_t RecordsRead = 0, RecordsHandedOut = 0;

  std::vector<PendingRecord> Pending;
  uint64_t Rounds = 0, Newest = 0, NewestAtLastRound = 0, CompleteUntil = 0;
  RecordTally Tally;
  RecordList Listed;
  std::optional<TaskList> Tasks;
  /// Null unless IsReplayed.
  std::unique_ptr<Lookahead> Ahead;
  uint64_t Settled = 0;
};

} // namespace llperf
