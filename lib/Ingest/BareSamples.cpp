#include "Ingest/BareSamples.h"

namespace llperf {
namespace {

// A key is an origin's number plus one, the low bits of an address, and a bit
// for junk. So in order of keys, the sums of one address are adjacent.
constexpr unsigned AddressBits = SampleOrigin::LowAddressBits;
constexpr uint64_t LowAddress = (uint64_t(1) << AddressBits) - 1;
constexpr unsigned OriginShift = AddressBits + 1;
constexpr size_t MostOrigins = (1 << (64 - OriginShift)) - 1;
/// Origins multiply the sums for a row, so past this they start over.
constexpr size_t MostSums = 150'000;

// A sum is packed into a word, with the samples above their periods. It is
// counted once either half has reached its top bit, so neither can overflow.
constexpr uint64_t OneSample = 2 * BareSamples::LargestPeriod;
constexpr uint64_t TopBits = uint64_t(1) << 63 | BareSamples::LargestPeriod;

constexpr size_t RecordsFetchedAhead = 16, SumsFetchedAhead = 8;

uint64_t wordAt(const uint8_t *Body, size_t Offset) {
  return ByteOrder().load<uint64_t>(Body + Offset);
}

std::optional<SampleLayout> shortcutLayout(const Header &Head,
                                           const SampleDecoder &Decoder,
                                           const Query &Wanted) {
  std::optional<SampleLayout> Fields = Decoder.sharedLayout();
  if (!Fields || Head.Order.Swapped || !Decoder.isTimed() ||
      Fields->Ip == SampleLayout::Absent ||
      Fields->Tid == SampleLayout::Absent ||
      (Wanted.Stacks && !Fields->HasChain))
    return std::nullopt;
  if (Head.Events.size() == 1)
    Fields->Id = SampleLayout::Absent;
  if (!Wanted.ByCpu && Wanted.Cpus.empty())
    Fields->Cpu = SampleLayout::Absent;
  return Fields;
}

} // namespace

BareSamples::BareSamples(const Header &Head, const SampleDecoder &Decoder,
                         const Query &Wanted, ChainClassifier &Chains,
                         SampleTable &Counts,
                         std::function<void(const Sum &)> Count,
                         std::function<void(const Sum &)> Prefetch)
    : Layout(shortcutLayout(Head, Decoder, Wanted)), WithStacks(Wanted.Stacks),
      Lists(Wanted.Listing),
      AddressMask(Wanted.needsHistory() ? LowAddress : 0), Chains(Chains),
      Counts(Counts), Count(std::move(Count)), Prefetch(std::move(Prefetch)) {}

inline BareSamples::Signature BareSamples::signatureOf(const uint8_t *Body,
                                                       uint8_t Mode,
                                                       SampleLayout Fields) {
  constexpr uint8_t Absent = SampleLayout::Absent;
  const uint64_t Cpu =
      Fields.Cpu == Absent ? 0 : ByteOrder().load<uint32_t>(Body + Fields.Cpu);
  return {wordAt(Body, Fields.Tid),
          Fields.Id == Absent ? 0 : wordAt(Body, Fields.Id),
          Cpu << 32 | wordAt(Body, Fields.Ip) >> AddressBits << 8 | Mode};
}

inline BareSamples::Shortcut &BareSamples::shortcutFor(const Signature &Seen) {
  const uint64_t Mixed = Seen.Task + (Seen.EventId << 16) + 3 * Seen.CpuAndMode;
  return Shortcuts[Mixed * 0x9e3779b97f4a7c15 >> (64 - ShortcutBits)];
}

inline void BareSamples::addToSum(uint64_t Key, uint64_t Period) {
  uint64_t &Packed = Sums[Key];
  Packed += OneSample + Period;
  if (Packed & TopBits) [[unlikely]]
    Count(unpack({Key, std::exchange(Packed, 0)}));
}

inline void BareSamples::list(uint64_t Key, ListedSample Sample) {
  uint64_t &RowPlusOne = Sums[Key];
  if (RowPlusOne == 0) {
    Count(unpack({Key, 0}));
    RowPlusOne = Counts.lastRow() + uint64_t(1);
  }
  Sample.Row = RowPlusOne - 1;
  addSaturating(Counts[Sample.Row].Cost, {1, Sample.Period});
  Counts.Listing.push_back(Sample);
}

void BareSamples::add(const Record &From, uint64_t Number,
                      const SampleHead &Sample, const SampleOrigin &Origin,
                      TimeRange Valid, bool EndsInJunk) {
  if (Origins.size() == MostOrigins || Sums.size() >= MostSums)
    flush();
  const uint64_t KeyBits = uint64_t(Origins(Origin) + 1) << OriginShift;
  const uint64_t Key =
      KeyBits | (Sample.Ip.Value & AddressMask) << 1 | EndsInJunk;
  if (Lists)
    list(Key, {Sample.Time, Sample.Period, 0, uint32_t(Number)});
  else
    addToSum(Key, Sample.Period);
  if (!Layout)
    return;
  const Signature Seen = signatureOf(From.Body.data(), Sample.CpuMode, *Layout);
  shortcutFor(Seen) = {Seen,        Valid.First,   Valid.Last - Valid.First,
                       KeyBits,     Sample.Period, Sample.Event,
                       Origin.Space};
  HasShortcuts = true;
}

/// The time goes in waiting for memory, so the sums of a whole group of samples
/// are fetched before any is added to.
size_t BareSamples::addByShortcuts(const NumberedChunk &Records, size_t First,
                                   std::span<uint64_t> SamplesRead) {
  if (!HasShortcuts || !Layout)
    return First;
  // Copies, so that the compiler can keep them in registers.
  const SampleLayout Fields = *Layout;
  const uint8_t *const Data = Records.Data.get();
  const std::span<const uint32_t> Starts = Records.Starts;
  const bool HasPeriod = Fields.Period != SampleLayout::Absent;

  struct Addend {
    uint64_t Key, Period, Time;
  };
  const auto Read = [&](const uint8_t *Start, Addend &Into) {
    const Record From = Record::at(Start, ByteOrder());
    const uint8_t *const Body = From.Body.data();
    if (From.Type != RecordType::Sample || From.Body.size() < Fields.HeadSize)
      return false;
    const Signature Seen = signatureOf(Body, From.cpuMode(), Fields);
    const Shortcut &Way = shortcutFor(Seen);
    const RuntimeAddress Ip(wordAt(Body, Fields.Ip));
    Into = {Way.KeyBits | (Ip.Value & AddressMask) << 1,
            HasPeriod ? wordAt(Body, Fields.Period) : Way.Period,
            wordAt(Body, Fields.Time)};
    if (Way.Seen != Seen || Into.Time - Way.FirstTime > Way.Duration ||
        Into.Period > LargestPeriod)
      return false;
    if (WithStacks) {
      const ChainShape Shape =
          Chains.classify(Fields.chainOf(From), Ip, Way.Space);
      if (Shape == ChainShape::HasCallers)
        return false;
      Into.Key |= Shape == ChainShape::BareThenJunk;
    }
    ++SamplesRead[Way.Event];
    return true;
  };

  std::array<Addend, 32> Group;
  for (size_t Size = Group.size(); Size == Group.size(); First += Size) {
    const size_t Most = std::min(Group.size(), Starts.size() - First);
    for (Size = 0; Size < Most; ++Size) {
      const uint8_t *const Ahead =
          Data + Starts[std::min(First + Size + RecordsFetchedAhead,
                                 Starts.size() - 1)];
      __builtin_prefetch(Ahead);
      __builtin_prefetch(Ahead + 63);
      if (!Read(Data + Starts[First + Size], Group[Size]))
        break;
      Sums.prefetch(Group[Size].Key);
    }
    uint32_t Number = Records.FirstNumber + First;
    for (const auto &[Key, Period, Time] : std::span(Group).first(Size))
      if (Lists)
        list(Key, {Time, Period, 0, Number++});
      else
        addToSum(Key, Period);
  }
  return First;
}

void BareSamples::closeShortcuts() {
  if (std::exchange(HasShortcuts, false))
    Shortcuts.fill({});
}

BareSamples::Sum BareSamples::unpack(WordMap::Entry Packed) const {
  const auto [Key, PackedSum] = Packed;
  const SampleOrigin &Origin = Origins[(Key >> OriginShift) - 1];
  const uint64_t Address =
      uint64_t(Origin.HighAddressBits) << AddressBits | (Key >> 1 & LowAddress);
  return {Origin,
          RuntimeAddress(Address),
          (Key & 1) != 0,
          {PackedSum / OneSample, PackedSum % OneSample}};
}

void BareSamples::flush() {
  if (Lists)
    Sums = {};
  const std::vector<WordMap::Entry> Taken = Sums.take();
  Counts.expect(Taken.size());
  for (size_t Next = 0; Next < Taken.size(); ++Next) {
    if (Next + SumsFetchedAhead < Taken.size())
      Prefetch(unpack(Taken[Next + SumsFetchedAhead]));
    Count(unpack(Taken[Next]));
  }
  Origins = {};
  closeShortcuts();
}

} // namespace llperf
