#pragma once

#include "PerfData/Header.h"
#include "PerfData/Records.h"
#include "Support/Address.h"
#include "Support/Error.h"

namespace llperf {

/// The counters read with a sample (`:S`).
struct CounterValues {
  Words Data;
  size_t Count = 0, Stride = 0;
  /// From a value to its id; zero if there are no ids.
  size_t IdDistance = 0;

  uint64_t value(size_t Index) const { return Data[Index * Stride]; }
  uint64_t id(size_t Index) const {
    return IdDistance ? Data[Index * Stride + IdDistance] : 0;
  }
};

/// Newest first.
struct BranchStack {
  Words Data;

  size_t size() const { return Data.Count / 3; }
  RuntimeAddress from(size_t Index) const {
    return RuntimeAddress(Data[Index * 3]);
  }
  RuntimeAddress to(size_t Index) const {
    return RuntimeAddress(Data[Index * 3 + 1]);
  }
  bool mispredicted(size_t Index) const { return flags(Index) & 1; }
  bool predicted(size_t Index) const { return flags(Index) & 2; }
  uint64_t flags(size_t Index) const {
    return Data.Order.bitFields(Data[Index * 3 + 2]);
  }
};

struct SampledRegisters {
  /// Which registers Values holds, by perf's numbers; zero if none.
  uint64_t Mask = 0;
  Words Values;
  bool Is32Bit = false;
};

/// The fields at fixed offsets, which every query needs.
struct SampleHead {
  /// An index into Header::Events.
  uint32_t Event = 0;
  uint8_t CpuMode = 0;
  int32_t Pid = -1, Tid = -1, Cpu = -1;
  RuntimeAddress Ip, DataAddress;
  uint64_t Time = 0, Period = 0;
};

/// The fields of varying size and place. They point into the record.
struct SampleTail {
  CounterValues Counters;
  Words Chain;
  Bytes Raw;
  BranchStack Branches;
  SampledRegisters UserRegisters;
  /// The part of the user's stack that the kernel copied, and the room it had.
  Bytes Stack;
  uint64_t StackRoom = 0;
  uint64_t Latency = 0, DataSource = 0, Cgroup = 0;
};

/// The fields that other kernel records end with.
struct Trailer {
  uint32_t Event = 0;
  int32_t Pid = -1, Tid = -1, Cpu = -1;
  uint64_t Time = 0, Id = 0;
};

/// Byte offsets in a sample's body, or Absent.
struct SampleLayout {
  static constexpr uint8_t Absent = UINT8_MAX;
  uint8_t Ip, Tid, Time, Addr, Id, Cpu, Period;
  uint8_t HeadSize;
  bool HasChain, HasRaw;

  /// Of an event that reads no counters. Empty if the record is damaged.
  Words chainOf(const Record &From) const {
    ByteCursor Fields = From.fields();
    Fields.skip(HeadSize);
    return Fields.words(HasChain ? Fields.u64() : 0);
  }

  bool operator==(const SampleLayout &) const = default;
};

/// Decodes samples by layouts worked out once for each event.
class SampleDecoder {
public:
  /// Fails if the samples hold fields that we do not know, or cannot be told
  /// apart. Head must outlive the decoder.
  static llvm::Expected<SampleDecoder> create(const Header &Head);

  /// Whether all records carry times. If not, their order is all there is.
  bool isTimed() const { return Timed; }

  /// Both return false for a damaged record or one of no known event.
  bool decodeHead(const Record &From, SampleHead &Into) const;
  bool decodeTail(const Record &From, uint32_t Event, SampleTail &Into) const;

  /// For an event that IsWrappedOffCpu, after decodeHead: takes the true fields
  /// from the payload. decodeTail does so by itself.
  bool unwrapOffCpu(const Record &From, SampleHead &Into) const;

  /// Just the chain and the payload, of an event that reads no counters.
  bool decodePlainTail(const Record &From, uint32_t Event,
                       SampleTail &Into) const {
    ByteCursor Fields = From.fields();
    Fields.skip(Layouts[Event].HeadSize);
    Into.Chain = Fields.words(Layouts[Event].HasChain ? Fields.u64() : 0);
    Into.Raw = Fields.bytes(Layouts[Event].HasRaw ? Fields.u32() : 0);
    return Fields.ok();
  }
  const SampleLayout &layout(uint32_t Event) const { return Layouts[Event]; }
  /// Nothing unless all events have the same.
  std::optional<SampleLayout> sharedLayout() const;

  /// Zero if it has none.
  uint64_t sampleTime(const Record &From) const {
    size_t Offset =
        Layouts[SameTimeOffset ? 0 : eventOf(From).value_or(0)].Time;
    if (Offset == SampleLayout::Absent || Offset + 8 > From.Body.size())
      return 0;
    return From.Order.load<uint64_t>(&From.Body[Offset]);
  }
  Trailer trailer(const Record &From) const;
  /// The same fields of a sample.
  Trailer originOfSample(const Record &From) const;
  std::optional<uint32_t> eventWithId(uint64_t Id) const {
    const uint32_t Event = Id - FirstId < EventOfId.size()
                               ? EventOfId[Id - FirstId]
                               : searchId(Id);
    return Event == NoEvent ? std::nullopt : std::optional(Event);
  }

private:
  /// Distances from the end of a record, or zero for a field that it lacks.
  struct TrailerLayout {
    uint8_t Tid, Time, Id, Cpu, Size;
  };

  explicit SampleDecoder(const Header &Head) : Head(&Head) {}
  static SampleLayout layoutOf(const Attribute &Event);
  static TrailerLayout trailerLayoutOf(const Attribute &Event);
  std::optional<uint32_t> eventOf(const Record &Sample) const;

  uint32_t searchId(uint64_t Id) const;
  void tabulateIds();

  static constexpr uint32_t NoEvent = UINT32_MAX;
  const Header *Head;
  /// The kernel hands out ids in turn, so they are mostly all in here.
  uint64_t FirstId = 0;
  std::vector<uint32_t> EventOfId;
  std::vector<SampleLayout> Layouts;
  std::vector<TrailerLayout> Trailers;
  bool Timed = true, SameTimeOffset = true;
};

// These run for every sample.

inline std::optional<uint32_t>
SampleDecoder::eventOf(const Record &Sample) const {
  if (Layouts.size() == 1)
    return 0;
  size_t Offset = Layouts[0].Id;
  if (Offset + 8 > Sample.Body.size())
    return std::nullopt;
  return eventWithId(Sample.Order.load<uint64_t>(&Sample.Body[Offset]));
}

[[gnu::always_inline]] inline bool
SampleDecoder::decodeHead(const Record &From, SampleHead &Into) const {
  std::optional<uint32_t> Event = eventOf(From);
  if (!Event || From.Body.size() < Layouts[*Event].HeadSize)
    return false;
  const SampleLayout Fields = Layouts[*Event];
  auto Load = [Body = From.Body.data(), Order = From.Order]<typename T>(
                  uint8_t Offset, T IfAbsent, unsigned Skip = 0) {
    return Offset == SampleLayout::Absent ? IfAbsent
                                          : Order.load<T>(Body + Offset + Skip);
  };
  Into.Event = *Event;
  Into.CpuMode = From.cpuMode();
  Into.Ip = RuntimeAddress(Load(Fields.Ip, uint64_t(0)));
  Into.Pid = Load(Fields.Tid, int32_t(-1));
  Into.Tid = Load(Fields.Tid, int32_t(-1), 4);
  Into.Time = Load(Fields.Time, uint64_t(0));
  Into.DataAddress = RuntimeAddress(Load(Fields.Addr, uint64_t(0)));
  Into.Cpu = Load(Fields.Cpu, int32_t(-1));
  Into.Period = Load(Fields.Period, Head->Events[*Event].PeriodOrFrequency);
  return true;
}

} // namespace llperf
