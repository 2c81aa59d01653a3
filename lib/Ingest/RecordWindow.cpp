#include "Ingest/RecordWindow.h"

namespace llperf {

constexpr size_t MostWaitingInFile = (24 << 20) / Chunk::Capacity;
constexpr size_t MostWaitingInPipe = (512 << 20) / Chunk::Capacity;

/// As many as there are threads that one reader can keep busy, since small
/// batches stay in the cache. The number of threads that there are has no say,
/// so that it cannot change the result.
static size_t chunksInBatch(const Header &Head, const Query &Wanted) {
  if (!Wanted.Stacks)
    return 4;
  return std::ranges::any_of(Head.Events, &Attribute::hasStackCopy) ? 16 : 24;
}

RecordWindow::RecordWindow(Recording &Input, const SampleDecoder &Decoder,
                           History &Processes, const Query &Wanted,
                           bool IsReplayed)
    : Input(Input), Decoder(Decoder), Processes(Processes),
      Order(Input.header().Order),
      ChunksInBatch(chunksInBatch(Input.header(), Wanted)),
      WaitsForHistory((Wanted.needsHistory() && Decoder.isTimed()) ||
                      !Wanted.When.Offsets.empty()),
      Listed(Decoder, Wanted) {
  if (Wanted.Tasks)
    Tasks.emplace(Input.header(), Decoder);
  if (IsReplayed)
    Ahead = std::make_unique<Lookahead>(Input.header(), Decoder);
  Tally.LostInBuffer.resize(Input.header().Events.size());
  Tally.LostSamples.resize(Input.header().Events.size());
}

void RecordWindow::noteOther(const uint8_t *Start, uint64_t Number) {
  Record Current = Record::at(Start, Order);
  ByteCursor Fields = Current.fields();
  Listed.note(Current, Number);
  if (Current.Type == RecordType::FinishedRound) {
    // A directory's files were written side by side, so rounds say nothing.
    if (!Input.header().IsDirectory) {
      ++Rounds;
      CompleteUntil = std::exchange(NewestAtLastRound, Newest);
    }
  } else if (Current.Type == RecordType::Lost) {
    uint32_t Event = Decoder.eventWithId(Fields.u64()).value_or(0);
    Tally.LostInBuffer[Event] += Fields.u64();
  } else if (Current.Type == RecordType::LostSamples) {
    if (!(Current.Misc & misc_bit::DroppedByFilter))
      Tally.LostSamples[Decoder.trailer(Current).Event] += Fields.u64();
  } else if (Current.Type == RecordType::Switch ||
             Current.Type == RecordType::SwitchCpuWide) {
    Tally.noteTime(Decoder.trailer(Current).Time);
  } else if (History::dependsOn(Current.Type) ||
             (Tasks && Current.Type == RecordType::Read)) {
    uint64_t Time = !Decoder.isTimed() ? Number
                    : Current.Type == RecordType::BuildId
                        ? 0
                        : Decoder.trailer(Current).Time;
    // Both ends of the range mean "from the start".
    Time = Time == UINT64_MAX ? 0 : Time;
    Newest = std::max(Newest, Time);
    if (Decoder.isTimed() &&
        (Current.Type == RecordType::Fork || Current.Type == RecordType::Exit ||
         (Current.Type == RecordType::Comm &&
          (Current.Misc & misc_bit::CommExec))))
      Tally.noteTime(Time);
    Pending.push_back(
        {Time, {Start, Current.Body.data() + Current.Body.size()}});
  }
}

void RecordWindow::scan(NumberedChunk &Next) {
  uint64_t Number = Next.FirstNumber;
  for (uint32_t Start : Next.Starts) {
    Record Current = Record::at(Next.Data.get() + Start, Order);
    ++Tally.ByType[uint32_t(Current.Type)];
    if (Ahead) [[unlikely]]
      Newest = std::max(Newest, Ahead->note(Current, CompleteUntil));
    if (Current.Type == RecordType::Sample) {
      const uint64_t Time = Decoder.sampleTime(Current);
      Newest = Ahead ? Newest : std::max(Newest, Time);
      Tally.noteTime(Time);
    } else {
      noteOther(Next.Data.get() + Start, Number);
    }
    ++Number;
  }
  if (Ahead)
    Ahead->endChunk(Number);
  Next.Rounds = Rounds;
  Next.Newest = Newest;
}

llvm::Error RecordWindow::readMore(Timings::Scope &Progress) {
  for (size_t Read = 0; !Ended && Read < ChunksInBatch;) {
    NumberedChunk Next;
    if (!Spare.empty()) {
      Next = std::move(Spare.back());
      Spare.pop_back();
    }
    llvm::Expected<bool> More = Input.next(Next);
    if (!More)
      return More.takeError();
    if (!*More) {
      Ended = true;
      break;
    }
    uint64_t Done = Input.bytesRead(), Left = Input.bytesLeft();
    Progress.setProgress(Done, Left == UINT64_MAX ? 0 : Done + Left);
    Next.FirstNumber = RecordsRead;
    RecordsRead += Next.Starts.size();
    if (Now != Phase::SamplesOnly)
      scan(Next);
    if (Now == Phase::HistoryOnly || RecordsRead <= RecordsHandedOut) {
      recycle(Next);
    } else {
      Waiting.push_back(std::move(Next));
      ++Read;
    }
  }
  return llvm::Error::success();
}

void RecordWindow::applyUntil(uint64_t Until) {
  auto Later = std::stable_partition(
      Pending.begin(), Pending.end(),
      [&](const PendingRecord &Held) { return Held.Time <= Until; });
  std::ranges::stable_sort(Pending.begin(), Later, {}, &PendingRecord::Time);
  for (auto Next = Pending.begin(); Next != Later; ++Next) {
    const Record Held = Record::at(Next->Data.data(), Order);
    Tally.Damaged += !Processes.apply(Held, Next->Time);
    if (Tasks)
      Tasks->apply(Held);
  }
  Pending.erase(Pending.begin(), Later);
}

bool RecordWindow::advance(std::vector<NumberedChunk> &Batch) {
  for (NumberedChunk &Used : Batch)
    recycle(Used);
  Batch.clear();

  if (Now == Phase::HistoryOnly) {
    Now = Phase::SamplesOnly;
    Input.rewind();
    RecordsRead = 0;
    Ended = false;
  }
  bool AllKnown = Ended || Now == Phase::SamplesOnly || !WaitsForHistory;
  uint64_t Until = AllKnown ? UINT64_MAX : CompleteUntil;
  while (!Waiting.empty()) {
    NumberedChunk &Oldest = Waiting.front();
    if (!AllKnown && Oldest.Rounds + 2 > Rounds) {
      if (Waiting.size() <= MostWaitingInPipe)
        break;
      Until = std::max(Until, Oldest.Newest);
    }
    RecordsHandedOut = Oldest.FirstNumber + Oldest.Starts.size();
    Batch.push_back(std::move(Oldest));
    Waiting.pop_front();
  }
  if (!Batch.empty() || AllKnown) {
    applyUntil(Until);
    if (Ahead)
      Settled = std::min(Until, Ahead->oldestAfter(RecordsHandedOut));
  }

  if (Waiting.size() > MostWaitingInFile && Input.canRewind()) {
    Now = Phase::HistoryOnly;
    for (NumberedChunk &Unused : Waiting)
      recycle(Unused);
    Waiting.clear();
  }
  if (!Ended || !Batch.empty())
    return true;
  // The tables that are built next reuse this memory, sparing page faults.
  Spare.clear();
  return false;
}

} // namespace llperf
