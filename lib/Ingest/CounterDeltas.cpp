#include "Ingest/CounterDeltas.h"

namespace llperf {

CounterDeltas::CounterDeltas(const Header &Head, const SampleDecoder &Decoder)
    : Head(Head), Decoder(Decoder) {
  for (const Attribute &Event : Head.Events)
    AnyReads |= Event.has(sample_bit::Read);
}

void CounterDeltas::rewrite(std::span<NumberedChunk> Batch) {
  if (!AnyReads)
    return;
  struct Reading {
    uint64_t Time;
    int32_t Tid;
    CounterValues Counters;
    uint8_t *FirstValue;
  };
  std::vector<Reading> Readings;
  SampleHead Sample;
  SampleTail Tail;
  for (NumberedChunk &Next : Batch)
    for (uint32_t Start : Next.Starts) {
      uint8_t *Data = Next.Data.get();
      Record Current = Record::at(Data + Start, Head.Order);
      if (Current.Type == RecordType::Sample &&
          Decoder.decodeHead(Current, Sample) &&
          Decoder.decodeTail(Current, Sample.Event, Tail) &&
          Tail.Counters.IdDistance != 0)
        Readings.push_back(
            {Sample.Time, Head.Events[Sample.Event].Inherit ? Sample.Tid : 0,
             Tail.Counters, Data + (Tail.Counters.Data.Data - Data)});
    }
  std::ranges::stable_sort(Readings, {}, &Reading::Time);

  for (const Reading &Next : Readings)
    for (size_t Index = 0; Index < Next.Counters.Count; ++Index) {
      uint64_t Total = Next.Counters.value(Index);
      uint64_t Before =
          std::exchange(Totals[{Next.Counters.id(Index), Next.Tid}], Total);
      // A total that fell belongs to a new thread with an old one's number.
      Head.Order.store(Next.FirstValue + 8 * Index * Next.Counters.Stride,
                       Total < Before ? Total : Total - Before);
    }
}

} // namespace llperf
