#pragma once

#include "Ingest/History.h"
#include "Ingest/WaitSources.h"
#include "Waits/MeasuredRows.h"

namespace llperf {

/// One measure of time, taken of one recording while it is counted.
class Measurement {
public:
  /// Of the times in Wanted, it heeds only the ranges.
  Measurement(WaitSources Found, const Query &Wanted, History &Processes);

  const WaitSources &sources() const { return Sources; }

  /// In the order of the recording.
  void add(std::vector<TaskEvent> Events) {
    Arrived.push_back(std::move(Events));
  }
  /// No event up to that time is still to come, and the history has its names.
  void settle(uint64_t Until, std::span<const TimeRange> Losses);
  /// Replays what is settled. It may run while the next records are counted.
  void catchUp();

  /// Once all is counted. Returns a clause that says why there is no result.
  llvm::Error endReplay(bool EndIsLost);
  /// Then, when Into has the recording's threads, objects and events: gives it
  /// the measure's event, and returns that event's rows. The other events go,
  /// unless the query asked for WaitsToo.
  CountTables makeRows(Profile &Into, StackTables Stacks);

private:
  void addSums(StackTables Stacks, const Table<Event> &Events);
  llvm::Error walkPath();

  WaitSources Sources;
  const Query &Wanted;
  std::vector<std::vector<TaskEvent>> Arrived;
  uint64_t Settled = 0;
  TaskEventQueue Queue;
  TimeSheet Sheet;
  CriticalPath Path;
  Replay Replayed;
  KeyTables RowKeys;
  SampleTable Rows;
};

} // namespace llperf
