#include "Ingest/Lookahead.h"

namespace llperf {

Lookahead::Lookahead(const Header &Head, const SampleDecoder &Decoder)
    : Decoder(Decoder),
      HasCpus(std::ranges::all_of(Head.Events, [](const Attribute &Event) {
        return Event.has(sample_bit::Cpu);
      })) {
  if (HasCpus || Head.Events.size() == 1 ||
      std::ranges::any_of(Head.Events, [&](const Attribute &Event) {
        return Event.Ids.size() != Head.Events.front().Ids.size();
      }))
    return;
  for (const Attribute &Event : Head.Events)
    for (size_t Place = 0; Place < Event.Ids.size(); ++Place)
      BufferOfId[Event.Ids[Place]] = Place;
}

uint64_t Lookahead::note(const Record &From, uint64_t Settled) {
  if (From.Type >= RecordType::Attribute)
    return 0;
  const Trailer Origin = From.Type == RecordType::Sample
                             ? Decoder.originOfSample(From)
                             : Decoder.trailer(From);
  if (Origin.Time == 0 || Origin.Time == UINT64_MAX)
    return 0;
  OldestInChunk = std::min(OldestInChunk, Origin.Time);
  const auto ById = BufferOfId.find(Origin.Id);
  const bool KnowsBuffer = HasCpus || ById != BufferOfId.end();
  // No machine has more CPUs than that.
  const uint16_t Buffer = HasCpus ? Origin.Cpu : KnowsBuffer ? ById->second : 0;
  if (LastInBuffer.size() <= Buffer)
    LastInBuffer.resize(Buffer + 1);
  uint64_t &Last = LastInBuffer[Buffer];
  if (From.Type == RecordType::Lost) {
    const uint64_t Start = KnowsBuffer || Settled == 0 ? Last : Settled;
    if (Start < Origin.Time)
      Losses.push_back({Start, Origin.Time});
  }
  return Last = Origin.Time;
}

void Lookahead::endChunk(uint64_t Records) {
  while (!Oldest.empty() && Oldest.back().second >= OldestInChunk)
    Oldest.pop_back();
  Oldest.emplace_back(Records, std::exchange(OldestInChunk, UINT64_MAX));
}

uint64_t Lookahead::oldestAfter(uint64_t Counted) {
  while (!Oldest.empty() && Oldest.front().first <= Counted)
    Oldest.pop_front();
  return Oldest.empty() ? UINT64_MAX : Oldest.front().second;
}

} // namespace llperf
