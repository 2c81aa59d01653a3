#include "Dwarf/Section.h"

#include <algorithm>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

namespace llperf::dwarf {

class Inflater {
public:
  enum class Status : uint8_t { More, Ended, Failed };

  virtual ~Inflater() = default;
  /// Fills Out unless the stream ends, and drops what it filled from Out.
  virtual Status inflate(std::span<uint8_t> &Out) = 0;
  virtual size_t unread() const = 0;
};

namespace {

class ZlibInflater : public Inflater {
public:
  explicit ZlibInflater(std::string_view Input) : Input(Input) {
    isal_inflate_init(&State);
    State.crc_flag = ISAL_ZLIB;
  }

  Status inflate(std::span<uint8_t> &Out) override {
    State.next_in =
        reinterpret_cast<uint8_t *>(const_cast<char *>(Input.data()));
    size_t Offered = std::min<size_t>(Input.size(), 1 << 30);
    State.avail_in = Offered;
    State.next_out = Out.data();
    State.avail_out = Out.size();
    int Result = isal_inflate(&State);
    Input.remove_prefix(Offered - State.avail_in);
    Out = Out.last(std::min<size_t>(State.avail_out, Out.size()));
    if (Result != ISAL_DECOMP_OK)
      return Status::Failed;
    return State.block_state == ISAL_BLOCK_FINISH ? Status::Ended
                                                  : Status::More;
  }

  size_t unread() const override { return Input.size(); }

private:
  std::string_view Input;
  inflate_state State;
};

class ZstdInflater : public Inflater {
public:
  explicit ZstdInflater(std::string_view Input)
      : In{Input.data(), Input.size(), 0} {}

  Status inflate(std::span<uint8_t> &Out) override {
    ZSTD_outBuffer Filled{Out.data(), Out.size(), 0};
    size_t Result = 0;
    // lld writes a frame for each megabyte, and each call stops after one.
    do
      Result = ZSTD_decompressStream(State.get(), &Filled, &In);
    while (Result == 0 && In.pos < In.size && Filled.pos < Filled.size);
    Out = Out.subspan(Filled.pos);
    if (ZSTD_isError(Result))
      return Status::Failed;
    return Result == 0 && In.pos == In.size ? Status::Ended : Status::More;
  }

  size_t unread() const override { return In.size - In.pos; }

private:
  ZSTD_inBuffer In;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx *)> State{ZSTD_createDCtx(),
                                                            ZSTD_freeDCtx};
};

} // namespace

Section::Section() = default;
Section::~Section() = default;

void Section::open(Bytes View) {
  Start = View.data();
  Ready = Size = View.size();
}

void Section::open(Context &Owner, const ElfImage &File,
                   const ElfSection &Header) {
  Shared = &Owner;
  Image = &File;
  Stored = &Header;
  if (!isCompressed() && !File.needsRelocation(Header))
    return open({reinterpret_cast<const uint8_t *>(Header.Stored.data()),
                 Header.Stored.size()});
  Size = isCompressed() ? Header.Size : Header.Stored.size();
  Finished = Size == 0;
}

bool Section::isCompressed() const {
  return Stored && Stored->Packing != Compression::None;
}

bool Section::start() {
  // No stream of the format can grow by more.
  uint64_t MostGrowth = Stored->Packing == Compression::Zstd ? 32768 : 1032;
  if (Stored->Packing == Compression::Unknown ||
      Size / MostGrowth > Stored->Stored.size())
    return false;
  Buffer = allocatePages(Size);
  Start = Buffer.get();
  if (Stored->Packing == Compression::Zlib)
    Stream = std::make_unique<ZlibInflater>(Stored->Stored);
  else if (Stored->Packing == Compression::Zstd)
    Stream = std::make_unique<ZstdInflater>(Stored->Stored);
  return Buffer != nullptr;
}

void Section::evictInput() {
  uint64_t Read = Stored->Stored.size() - Stream->unread();
  if (Read - Evicted < HugePage && Stream->unread())
    return;
  Image->evict(Stored->Stored.substr(Evicted, Read - Evicted));
  Evicted = Read;
}

bool Section::step() {
  if (!Buffer && !start()) {
    Shared->reportDamage(*Image, Stored->Name);
    return false;
  }

  bool Relocated = Image->needsRelocation(*Stored);
  if (Stream) {
    constexpr uint64_t Chunk = 512 << 10;
    std::span<uint8_t> Out(Buffer.get() + Produced,
                           std::min(Chunk, Size - Produced));
    Inflater::Status Status = Stream->inflate(Out);
    uint64_t Before = std::exchange(Produced, Out.data() - Start);
    evictInput();
    if (Status == Inflater::Status::More && Produced > Before) {
      // The last bytes wait for the checksum, which follows them.
      if (!Relocated && Produced < Size)
        Ready.store(Produced, std::memory_order_release);
      return true;
    }
    if (Status != Inflater::Status::Ended || Produced != Size)
      Shared->reportDamage(*Image, Stored->Name);
    Stream.reset();
  } else {
    std::memcpy(Buffer.get(), Stored->Stored.data(), Produced = Size);
  }

  if (Relocated)
    if (llvm::Error Failure = Image->relocate(
            *Stored, {reinterpret_cast<char *>(Buffer.get()), Produced}))
      Shared->report(Problem::Kind::Damaged, toString(std::move(Failure)));
  Ready.store(Produced, std::memory_order_release);
  return false;
}

/// Spares the producer a page fault, which in a virtual machine can take as
/// long as inflating the page. Returns whether there was one to take.
bool Section::populateAhead(std::unique_lock<std::mutex> &Guard) {
  constexpr uint64_t Lead = 16 * HugePage;

  uint64_t Next = std::max(Populated, llvm::alignTo(Ready + 1, HugePage));
  if (Ready == 0 || Next >= std::min({Wanted, Size, Ready + Lead}))
    return false;
  Populated = std::min(Next + HugePage, Size);
  std::span<uint8_t> Range(Buffer.get() + Next, Populated - Next);
  Guard.unlock();
  populatePages(Range);
  Guard.lock();
  return true;
}

void Section::produce(uint64_t End) {
  auto Satisfied = [&] { return Ready >= End || Finished; };
  std::unique_lock Guard(Lock);
  Wanted = std::max(Wanted, End);
  while (!Satisfied() && Producing)
    if (!populateAhead(Guard))
      Progress.wait(Guard);
  while (!Satisfied()) {
    Producing = true;
    Guard.unlock();
    bool More = step();
    Guard.lock();
    Producing = false;
    Finished = !More;
    Progress.notify_all();
  }
}

Bytes Section::tableAt(uint64_t Offset, bool LittleEndian) {
  constexpr unsigned LongestLengthField = 12;
  if (Offset >= Size)
    return {};
  Cursor Header(upTo(Offset + LongestLengthField), Offset, LittleEndian);
  dw::DwarfFormat Format{};
  uint64_t Length = Header.initialLength(Format);
  if (Header.failed() || Length > Size)
    return {};
  Length += dw::getUnitLengthFieldByteSize(Format);
  if (Length > Size - Offset)
    return {};
  Bytes Data = upTo(Offset + Length);
  return Offset + Length <= Data.size() ? Data.subspan(Offset, Length)
                                        : Bytes();
}

const char *Section::stringAt(uint64_t Offset) {
  Bytes Data = whole();
  if (Offset >= Data.size() ||
      (Data.back() != 0 &&
       !std::memchr(&Data[Offset], 0, Data.size() - Offset)))
    return nullptr;
  return reinterpret_cast<const char *>(&Data[Offset]);
}

} // namespace llperf::dwarf
