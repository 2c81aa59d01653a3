// Each record starts with a 32-bit type, 16 bits of flags and a 16-bit size
// that includes those 8 bytes. Nothing else marks a record's start, so after
// damage we try each byte until several plausible records follow each other.
#include "PerfData/RecordStream.h"

#include "Support/ZstdDecoder.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <array>

namespace llperf {
namespace {

constexpr size_t LargestRecord = UINT16_MAX;

/// Real records shrink some ten times. Samples with copies of stacks shrink far
/// more, but are not kept, so each counts as a small one.
constexpr uint64_t MostInflation = 256, FreeInflatedBytes = 32 << 20;
constexpr size_t SampleCountsAs = 64;

/// The size of the record at the start of Data, or zero if none can start so.
size_t recordSize(const uint8_t *Data, ByteOrder Order) {
  uint32_t Type = Order.load<uint32_t>(Data);
  uint16_t Size = Order.load<uint16_t>(Data + 6);
  return Type - 1 < RecordTypeLimit - 1 && Size >= RecordHeaderSize ? Size : 0;
}

/// The same for the records that Android's simpleperf adds, none of which we
/// need. They have the high half of their size in place of the flags.
size_t simpleperfRecordSize(const uint8_t *Data, ByteOrder Order) {
  constexpr uint32_t FirstType = 32769, Types = 64;
  const size_t Size = size_t(Order.load<uint16_t>(Data + 4)) << 16 |
                      Order.load<uint16_t>(Data + 6);
  return Order.load<uint32_t>(Data) - FirstType < Types &&
                 Size >= RecordHeaderSize
             ? Size
             : 0;
}

/// Whether enough sound records follow each other here to rule out chance.
bool looksLikeRecords(Bytes Data, ByteOrder Order, bool EndsInput) {
  constexpr unsigned Convincing = 4;
  size_t At = 0;
  for (unsigned Seen = 0; Seen < Convincing; ++Seen) {
    if (At + RecordHeaderSize > Data.size())
      return EndsInput ? At == Data.size() : Seen > 1;
    size_t Size = recordSize(Data.data() + At, Order);
    if (Size == 0 || Size % 8 != 0)
      return false;
    At += Size;
  }
  return true;
}

/// The bytes that follow a record but that its size leaves out.
uint64_t payloadSize(const Record &Of) {
  if (Of.Type == RecordType::AuxTrace)
    return Of.fields().u64();
  if (Of.Type == RecordType::TracingData)
    return llvm::alignTo(Of.fields().u32(), 8);
  return 0;
}

bool isCompressed(RecordType Type) {
  return Type == RecordType::Compressed || Type == RecordType::Compressed2;
}

} // namespace

bool startsAnotherInput(Bytes Data) {
  constexpr std::array<std::string_view, 5> Starts = {
      "PERFILE2", "2ELIFREP", "PERFFILE", R"({"type":"llperf-profile")",
      "\x28\xb5\x2f\xfd"};
  std::string_view Text = ByteCursor(Data, {}).rest();
  return std::ranges::any_of(
      Starts, [&](std::string_view Start) { return Text.starts_with(Start); });
}

std::string joinedClause(uint64_t Offset) {
  return "another recording or profile is joined on at offset " +
         std::to_string(Offset) + ", and is not read (give each with -i)";
}

void Chunk::reset() {
  if (!Data)
    Data = std::make_unique_for_overwrite<uint8_t[]>(Capacity);
  Starts.clear();
}

/// One zstd stream runs through all compressed records, and the records inside
/// it straddle them.
struct RecordStream::Inflater {
  ZstdDecoder Decoder;
  Chunk Stored;
  size_t NextStored = 0;
  std::string_view Input;
  /// zstd may hold more output though it has taken all the input.
  bool Draining = false;
  std::vector<uint8_t> Unfinished;
  bool Broken = false;
  uint64_t Allowed = FreeInflatedBytes, Inflated = 0;

  bool busy() const { return Draining || NextStored < Stored.Starts.size(); }
};

RecordStream::RecordStream(InputFile &File, uint64_t Begin, uint64_t End,
                           ByteOrder Order)
    : File(File), Position(Begin), End(End), Order(Order) {}

RecordStream::~RecordStream() = default;

void RecordStream::noteDamage(uint64_t Offset, uint64_t Size) {
  if (DamagedBytes == 0)
    FirstDamage = Offset;
  DamagedBytes += Size;
}

llvm::Error RecordStream::keepTracingData(Bytes InChunk, uint64_t Beyond) {
  Tracing.assign(InChunk.begin(), InChunk.end());
  // In pieces, since the size is only a claim.
  for (uint64_t Done = 0; Done < std::min(Beyond, LargestHeaderSection);) {
    size_t Had = Tracing.size();
    Tracing.resize(Had + std::min<uint64_t>(Beyond - Done, Chunk::Capacity));
    llvm::Expected<size_t> Got =
        File.read(Position + Done, std::span(Tracing).subspan(Had));
    if (!Got)
      return Got.takeError();
    Tracing.resize(Had + *Got);
    Done = *Got == 0 ? Beyond : Done + *Got;
  }
  return llvm::Error::success();
}

llvm::Expected<bool> RecordStream::nextStored(Chunk &Into) {
  if (AtEnd)
    return false;
  Into.reset();
  uint8_t *Data = Into.Data.get();
  size_t Filled = Unfinished.size();
  uint64_t Base = Position - Filled;
  std::copy(Unfinished.begin(), Unfinished.end(), Data);
  size_t Wanted = std::min<uint64_t>(Chunk::Capacity - Filled, End - Position);
  llvm::Expected<size_t> Got = File.read(Position, {Data + Filled, Wanted});
  if (!Got)
    return Got.takeError();
  Position += *Got;
  Filled += *Got;
  AtEnd = *Got < Wanted || Position == End;

  size_t At = 0;
  const auto StepOver = [&](uint64_t Size) {
    const uint64_t Here = std::min<uint64_t>(Size, Filled - At);
    const uint64_t Beyond = std::min(Size - Here, End - Position);
    CutShort |= Here + Beyond < Size;
    At += Here;
    Position += Beyond;
    PayloadEnd = Beyond != 0 ? Position : PayloadEnd;
  };
  while (At + RecordHeaderSize <= Filled) {
    size_t Size = recordSize(Data + At, Order);
    if (Size == 0 || SeekingRecord) [[unlikely]] {
      if (const size_t Other = simpleperfRecordSize(Data + At, Order);
          Other != 0 && !SeekingRecord) {
        StepOver(Other);
        continue;
      }
      if (!AtEnd && Filled - At < 2 * LargestRecord)
        break; // Judge it with more in view.
      // Amid damage, the same bytes could be part of a sample.
      if (!SeekingRecord && startsAnotherInput({Data + At, Filled - At})) {
        JoinedAt = Base + At;
        AtEnd = true;
        Filled = At;
        break;
      }
      SeekingRecord = !looksLikeRecords({Data + At, Filled - At}, Order, AtEnd);
      if (SeekingRecord) {
        noteDamage(Base + At++, 1);
        continue;
      }
    }
    if (At + Size > Filled)
      break;
    Into.Starts.push_back(At);
    Record Current = Record::at(Data + At, Order);
    At += Size;
    if (Current.Type < RecordType::Attribute) [[likely]]
      continue;
    SawCompressed |= isCompressed(Current.Type);
    uint64_t Payload = payloadSize(Current);
    uint64_t Here = std::min<uint64_t>(Payload, Filled - At);
    if (Current.Type == RecordType::TracingData)
      if (llvm::Error Failure = keepTracingData(
              {Data + At, Here}, std::min(Payload - Here, End - Position)))
        return Failure;
    StepOver(Payload);
  }
  Unfinished.assign(Data + At, Data + Filled);
  if (AtEnd && SeekingRecord)
    noteDamage(Base + At, Unfinished.size());
  else if (AtEnd)
    CutShort |= !Unfinished.empty() || (End != UINT64_MAX && Position < End) ||
                PayloadEnd > File.size();
  return true;
}

void RecordStream::inflateInto(Chunk &Into) {
  Inflater &Z = *Zstd;
  uint8_t *Data = Into.Data.get();
  size_t Filled = 0;
  while (Z.busy() && Chunk::Capacity - Filled > 2 * LargestRecord) {
    if (!Z.Draining) {
      const uint8_t *Start =
          Z.Stored.Data.get() + Z.Stored.Starts[Z.NextStored++];
      Record Stored = Record::at(Start, Order);
      bool Packed = isCompressed(Stored.Type);
      uint16_t Kept = RecordHeaderSize + (Packed ? 0 : Stored.Body.size());
      std::copy_n(Start, Kept, Data + Filled);
      Order.store(Data + Filled + 6, Kept);
      Into.Starts.push_back(Filled);
      Filled += Kept;
      if (!Packed || Z.Broken)
        continue;
      ByteCursor Fields = Stored.fields();
      Z.Input = Stored.Type == RecordType::Compressed2
                    ? Fields.take(Fields.u64())
                    : Fields.rest();
      Z.Broken = !Fields.ok();
      Z.Allowed += MostInflation * Z.Input.size();
    }

    std::copy(Z.Unfinished.begin(), Z.Unfinished.end(), Data + Filled);
    std::span<char> Room(reinterpret_cast<char *>(Data), Chunk::Capacity);
    Room = Room.subspan(Filled + Z.Unfinished.size());
    Z.Decoder.decode(Z.Input, Room);
    Z.Broken |= Z.Decoder.failed();
    const size_t Written = Chunk::Capacity - Room.size();
    while (Filled + RecordHeaderSize <= Written) {
      const size_t Other = simpleperfRecordSize(Data + Filled, Order);
      size_t Size = Other ? Other : recordSize(Data + Filled, Order);
      Z.Broken |= Size == 0 || Size > LargestRecord;
      if (Size == 0 || Filled + Size > Written)
        break;
      bool IsSample =
          Record::at(Data + Filled, Order).Type == RecordType::Sample;
      Z.Inflated += IsSample ? SampleCountsAs : Size;
      if (!Other)
        Into.Starts.push_back(Filled);
      Filled += Size;
    }
    Z.Unfinished.assign(Data + Filled, Data + (Z.Broken ? Filled : Written));
    Z.Draining = !Z.Broken && (!Z.Input.empty() || Room.empty());
  }
}

llvm::Expected<bool> RecordStream::next(Chunk &Into) {
  if (!Zstd || !Zstd->busy()) {
    llvm::Expected<bool> More = nextStored(Into);
    if (!More || !*More || !SawCompressed)
      return More;
    if (!Zstd)
      Zstd = std::make_unique<Inflater>();
    std::swap(Zstd->Stored, Into);
    Zstd->NextStored = 0;
  }
  Into.reset();
  inflateInto(Into);
  if (Zstd->Inflated > Zstd->Allowed)
    return makeError(File.name() + ": its compressed records grow more than " +
                     llvm::Twine(MostInflation) +
                     " times, the limit; record it again without -z");
  return true;
}

std::string RecordStream::damage() const {
  if (Zstd && Zstd->Broken)
    return "its compressed data is damaged, and what follows the damage "
           "cannot be read";
  if (DamagedBytes != 0)
    return std::to_string(DamagedBytes) + " bytes, from offset " +
           std::to_string(FirstDamage) +
           " on, are not records and were skipped";
  if (CutShort || (AtEnd && Zstd && !Zstd->Unfinished.empty()))
    return CutShortClause;
  return "";
}

} // namespace llperf
