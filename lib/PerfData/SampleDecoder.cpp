// A sample has no tags: the bits of its event's sample_type say which fields it
// holds, in a fixed order. The first (the "head") take 8 bytes each, so their
// offsets are worked out once. With IP|TID|TIME|PERIOD they are at 0, 8, 16 and
// 24. The rest (the "tail") vary in size, and are read in turn. Other records
// may end with some of the same fields (sample_id, the "trailer").
//
// See PERF_RECORD_SAMPLE in perf_event_open(2).
#include "PerfData/SampleDecoder.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

namespace llperf {
namespace {

CounterValues readCounters(ByteCursor &Fields, uint64_t Format) {
  size_t Times =
      std::popcount(Format & (read_bit::TimeEnabled | read_bit::TimeRunning));
  size_t Width = 1 + std::popcount(Format & (read_bit::Id | read_bit::Lost));
  size_t HasId = (Format & read_bit::Id) != 0;
  if (!(Format & read_bit::Group))
    return {Fields.words(Width + Times), 1, 0, HasId * (1 + Times)};
  uint64_t Count = Fields.u64();
  Fields.skip(8 * Times);
  return {Fields.words(Count, Width), Count, Width, HasId};
}

BranchStack readBranches(ByteCursor &Fields, uint64_t BranchSampleType) {
  uint64_t Count = Fields.u64();
  if (BranchSampleType & branch_bit::HardwareIndex)
    Fields.skip(8);
  BranchStack Branches{Fields.words(Count, 3)};
  if (BranchSampleType & branch_bit::Counters)
    Fields.words(Count);
  return Branches;
}

SampledRegisters readRegisters(ByteCursor &Fields, uint64_t Mask) {
  uint64_t Abi = Fields.u64();
  if (Abi == 0) // A kernel thread has no user registers.
    return {};
  SampledRegisters Registers{Mask, Fields.words(std::popcount(Mask)),
                             (Abi & abi_bit::Is32Bit) != 0};
  if (Abi & abi_bit::Vectors) {
    uint64_t Vectors = Fields.u64(), VectorWidth = Fields.u64();
    uint64_t Predicates = Fields.u64(), PredicateWidth = Fields.u64();
    Fields.words(Vectors, VectorWidth);
    Fields.words(Predicates, PredicateWidth);
  }
  return Registers;
}

/// The payload of an off-CPU sample.
struct OffCpuFields {
  int32_t Pid, Tid;
  uint64_t Period;
  Words Chain;
  uint64_t Cgroup;

  static std::optional<OffCpuFields> parse(Bytes Payload, ByteOrder Order) {
    ByteCursor In(Payload, Order);
    const OffCpuFields Fields{In.i32(), In.i32(), In.u64(), In.words(In.u64()),
                              In.u64()};
    return In ? std::optional(Fields) : std::nullopt;
  }
};

llvm::Error unknownBit(const Attribute &Event, const char *Field,
                       uint64_t Bits) {
  return makeError("event " + Event.Name + " uses " + Field + " bit " +
                   llvm::Twine(std::countr_zero(Bits)) +
                   ", which this version does not know, so its samples cannot "
                   "be read; record without that field, or upgrade llperf");
}

} // namespace

SampleLayout SampleDecoder::layoutOf(const Attribute &Event) {
  uint8_t Next = 0;
  auto Place = [&](uint64_t Bit) {
    return Event.has(Bit) ? std::exchange(Next, Next + 8)
                          : SampleLayout::Absent;
  };
  SampleLayout Fields{};
  uint8_t Identifier = Place(sample_bit::Identifier);
  Fields.Ip = Place(sample_bit::Ip);
  Fields.Tid = Place(sample_bit::Tid);
  Fields.Time = Place(sample_bit::Time);
  Fields.Addr = Place(sample_bit::Addr);
  Fields.Id = std::min(Identifier, Place(sample_bit::Id));
  Place(sample_bit::StreamId);
  Fields.Cpu = Place(sample_bit::Cpu);
  Fields.Period = Place(sample_bit::Period);
  Fields.HeadSize = Next;
  Fields.HasChain = Event.has(sample_bit::Callchain);
  Fields.HasRaw = Event.has(sample_bit::Raw);
  return Fields;
}

llvm::Expected<SampleDecoder> SampleDecoder::create(const Header &Head) {
  SampleDecoder Decoder(Head);
  for (const Attribute &Event : Head.Events) {
    if (uint64_t Bits = Event.SampleType & ~sample_bit::AllKnown)
      return unknownBit(Event, "sample type", Bits);
    if (uint64_t Bits = Event.ReadFormat & ~read_bit::AllKnown;
        Bits && Event.has(sample_bit::Read))
      return unknownBit(Event, "read format", Bits);

    SampleLayout Fields = Decoder.Layouts.emplace_back(layoutOf(Event));
    if (Head.Events.size() > 1 && (Fields.Id == SampleLayout::Absent ||
                                   Fields.Id != Decoder.Layouts[0].Id))
      return makeError("it has several events, but its samples do not say "
                       "which they belong to; record it again");
    Decoder.Trailers.push_back(trailerLayoutOf(Event));
    Decoder.Timed &= Event.HasTrailer && Event.has(sample_bit::Time);
    Decoder.SameTimeOffset &= Fields.Time == Decoder.Layouts[0].Time;
  }
  Decoder.tabulateIds();
  return Decoder;
}

std::optional<SampleLayout> SampleDecoder::sharedLayout() const {
  if (!llvm::all_equal(Layouts))
    return std::nullopt;
  return Layouts.front();
}

uint32_t SampleDecoder::searchId(uint64_t Id) const {
  // perf's own records carry an id of zero.
  if (Layouts.size() == 1 || Id == 0)
    return 0;
  return Head->eventWithId(Id).value_or(NoEvent);
}

void SampleDecoder::tabulateIds() {
  constexpr uint64_t MostIds = 1 << 14;
  uint64_t Last = 0;
  FirstId = UINT64_MAX;
  for (const Attribute &Event : Head->Events)
    for (const uint64_t Id : Event.Ids)
      FirstId = std::min(FirstId, Id), Last = std::max(Last, Id);
  for (uint64_t Place = 0;
       FirstId <= Last && Place <= Last - FirstId && Place < MostIds; ++Place)
    EventOfId.push_back(searchId(FirstId + Place));
}

bool SampleDecoder::decodeTail(const Record &From, uint32_t Event,
                               SampleTail &Into) const {
  const Attribute &Attr = Head->Events[Event];
  ByteCursor Fields = From.fields();
  Fields.skip(Layouts[Event].HeadSize);
  auto Word = [&](uint64_t AnyOfBits) {
    return Attr.SampleType & AnyOfBits ? Fields.u64() : 0;
  };
  Into.Counters = Attr.has(sample_bit::Read)
                      ? readCounters(Fields, Attr.ReadFormat)
                      : CounterValues();
  Into.Chain = Fields.words(Word(sample_bit::Callchain));
  Into.Raw = Fields.bytes(Attr.has(sample_bit::Raw) ? Fields.u32() : 0);
  Into.Branches = Attr.has(sample_bit::BranchStack)
                      ? readBranches(Fields, Attr.BranchSampleType)
                      : BranchStack();
  Into.UserRegisters = Attr.has(sample_bit::RegsUser)
                           ? readRegisters(Fields, Attr.UserRegisters)
                           : SampledRegisters();
  Bytes Copy = Fields.bytes(Word(sample_bit::StackUser));
  uint64_t Filled = Copy.empty() ? 0 : Fields.u64();
  Into.Stack = Copy.first(std::min<uint64_t>(Filled, Copy.size()));
  Into.StackRoom = Copy.size();
  // In the struct, other latencies fill the upper half.
  Into.Latency = Word(sample_bit::Weight | sample_bit::WeightStruct) &
                 (Attr.has(sample_bit::WeightStruct) ? UINT32_MAX : UINT64_MAX);
  Into.DataSource = Word(sample_bit::DataSource);
  Word(sample_bit::Transaction);
  if (Attr.has(sample_bit::RegsInterrupt))
    readRegisters(Fields, Attr.InterruptRegisters);
  Word(sample_bit::PhysicalAddr);
  Into.Cgroup = Word(sample_bit::Cgroup);
  Word(sample_bit::DataPageSize);
  Word(sample_bit::CodePageSize);
  Fields.skip(Word(sample_bit::Aux));
  if (Attr.IsWrappedOffCpu) {
    const auto Inner = OffCpuFields::parse(Into.Raw, From.Order);
    if (!Inner)
      return false;
    Into.Chain = Inner->Chain;
    Into.Cgroup = Inner->Cgroup;
  }
  return Fields.ok();
}

bool SampleDecoder::unwrapOffCpu(const Record &From, SampleHead &Into) const {
  constexpr uint8_t InKernel = 1, InUser = 2;
  SampleTail Tail;
  const auto Inner = decodeTail(From, Into.Event, Tail)
                         ? OffCpuFields::parse(Tail.Raw, From.Order)
                         : std::nullopt;
  if (!Inner)
    return false;
  Into.Pid = Inner->Pid;
  Into.Tid = Inner->Tid;
  Into.Period = Inner->Period;
  // The chain starts with a marker.
  const Words Chain = Inner->Chain;
  Into.Ip = RuntimeAddress(Chain.Count > 1 ? Chain[1] : 0);
  Into.CpuMode =
      Chain.Count > 1 && Chain[0] == chain_marker::Kernel ? InKernel : InUser;
  return true;
}

SampleDecoder::TrailerLayout
SampleDecoder::trailerLayoutOf(const Attribute &Event) {
  uint8_t FromEnd = 0;
  auto Place = [&](uint64_t Bit) -> uint8_t {
    return Event.HasTrailer && Event.has(Bit) ? FromEnd += 8 : 0;
  };
  TrailerLayout Fields{};
  Fields.Id = Place(sample_bit::Identifier);
  Fields.Cpu = Place(sample_bit::Cpu);
  Place(sample_bit::StreamId);
  const uint8_t Id = Place(sample_bit::Id);
  Fields.Id = Fields.Id ? Fields.Id : Id;
  Fields.Time = Place(sample_bit::Time);
  Fields.Tid = Place(sample_bit::Tid);
  Fields.Size = FromEnd;
  return Fields;
}

Trailer SampleDecoder::trailer(const Record &From) const {
  const uint8_t *const End = From.Body.data() + From.Body.size();
  const auto Load = [&]<typename T>(uint8_t FromEnd, T IfAbsent,
                                    unsigned Skip = 0) {
    return FromEnd == 0 ? IfAbsent : From.Order.load<T>(End - FromEnd + Skip);
  };
  const uint64_t Id = Trailers[0].Id <= From.Body.size()
                          ? Load(Trailers[0].Id, uint64_t(0))
                          : 0;
  const uint32_t Event = eventWithId(Id).value_or(0);
  const TrailerLayout Fields = Trailers[Event];
  if (Fields.Size > From.Body.size())
    return {.Event = Event};
  return {Event,
          Load(Fields.Tid, int32_t(-1)),
          Load(Fields.Tid, int32_t(-1), 4),
          Load(Fields.Cpu, int32_t(-1)),
          Load(Fields.Time, uint64_t(0)),
          Id};
}

Trailer SampleDecoder::originOfSample(const Record &From) const {
  SampleHead Sample;
  if (!decodeHead(From, Sample))
    return {};
  const uint8_t Id = Layouts[Sample.Event].Id;
  return {Sample.Event,
          Sample.Pid,
          Sample.Tid,
          Sample.Cpu,
          Sample.Time,
          Id == SampleLayout::Absent
              ? 0
              : From.Order.load<uint64_t>(&From.Body[Id])};
}

} // namespace llperf
