// What a counter does for a measure of time: it turns records into task events,
// and counts stacks only to give them numbers.
#include "Ingest/SampleCounter.h"
#include "Waits/MeasuredRows.h"

namespace llperf {

void SampleCounter::prepareForReplay(std::span<const TraceFormat> Formats,
                                     const WaitSources &Sources,
                                     CodeCatalog &Code, size_t Lane,
                                     size_t Lanes) {
  Tasks = std::make_unique<TaskEventReader>(Head, Formats, Decoder, Sources,
                                            Wanted, Code);
  OwnLane = Lane;
  LaneCount = Lanes;
}

std::vector<TaskEvent>
SampleCounter::readTaskEvents(const NumberedChunk &Records) {
  std::vector<TaskEvent> Into;
  Into.reserve(Records.Starts.size());
  Now.Thread = {};
  for (uint64_t Number = Records.FirstNumber;
       const uint32_t Start : Records.Starts) {
    const Record From = Record::at(&Records.Data[Start], Head.Order);
    if (From.Type == RecordType::CallchainDeferred && Wanted.Stacks)
      keepDeferredChain(From);
    if (DecodedSample Next{From, {}, Number++}; From.Type != RecordType::Sample)
      Tasks->read(From, Into);
    else if (Decoder.decodeHead(From, Next.Fields) &&
             readTaskSample(Next, Into))
      ++SamplesRead[Next.Fields.Event];
    else
      ++Damaged;
  }
  return Into;
}

bool SampleCounter::readTaskSample(const DecodedSample &Next,
                                   std::vector<TaskEvent> &Into) {
  const SampleHead &Sample = Next.Fields;
  if (!Tasks->uses(Sample.Event))
    return true;
  const size_t Own = Into.size();
  if (!decodeTail(Next) || !Tasks->read(Sample, Tail, Into))
    return false;
  if (!Tasks->wantsStack(Sample.Event) || Sample.Tid <= 0)
    return true;
  enterAndReadStack(Next);
  if (Stack.Cookie) {
    Waiting.push_back(
        {{}, {}, Stack, Now, Sample.Tid, {.Time = Sample.Time}, Into[Own]});
    Into.erase(Into.begin() + std::ptrdiff_t(Own));
  } else {
    Into[Own].Stack = numberOf(Now.Thread, Stack);
  }
  return true;
}

StackNumber SampleCounter::numberOf(ThreadId Task, const CallStack &Whole) {
  Counts.count({Keys.context({.Thread = Task, .End = Whole.End}),
                Whole.Frames[0],
                {},
                {}},
               std::span(Whole.Frames).subspan(1));
  return stackNumber(Counts.lastRow(), OwnLane, LaneCount);
}

uint64_t SampleCounter::oldestWaiting() const {
  uint64_t Oldest = UINT64_MAX;
  for (const WaitingSample &Sample : Waiting)
    Oldest = std::min(Oldest, Sample.When.Time);
  return Oldest;
}

} // namespace llperf
