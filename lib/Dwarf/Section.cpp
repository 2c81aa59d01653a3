#include "Dwarf/Section.h"

#include "Object/Unpack.h"

namespace llperf::dwarf {

void Section::open(Bytes View) {
  Start = View.data();
  Ready = Size = View.size();
}

void Section::open(Context &Owner, const ElfImage &File,
                   const ElfSection &Header) {
  Shared = &Owner;
  Image = &File;
  Stored = &Header;
  bool IsCompressed = Header.Packing != Compression::None;
  if (!IsCompressed && !File.needsRelocation(Header))
    return open(Header.Stored);
  Size = IsCompressed ? Header.Size : Header.Stored.size();
  Finished = Size == 0;
}

llvm::Error Section::start() {
  if (Stored->Packing != Compression::None)
    if (llvm::Error Failure = startUnpacking(*Image, *Stored).moveInto(Stream))
      return Failure;
  Buffer = allocatePages(Size);
  Start = Buffer.get();
  if (!Buffer)
    return makeError("there is no memory for its " + llvm::Twine(Size >> 20) +
                     " MiB");
  return llvm::Error::success();
}

void Section::evictInput() {
  uint64_t Read = Stored->Stored.size() - Stream->unread();
  if (Read - Evicted < HugePage && Stream->unread())
    return;
  Image->evict(Stored->Stored.substr(Evicted, Read - Evicted));
  Evicted = Read;
}

llvm::Expected<bool> Section::fillSome() {
  constexpr uint64_t Chunk = 512 << 10;

  if (!Buffer)
    if (llvm::Error Failure = start())
      return Failure;
  if (!Stream) {
    Produced = Stored->Stored.copy(Buffer.get(), Size);
    return false;
  }
  std::span<char> Out(Buffer.get() + Produced,
                      std::min(Chunk, Size - Produced));
  llvm::Expected<bool> HasMore = Stream->inflate(Out);
  Produced = Out.data() - Start;
  evictInput();
  if (HasMore && !*HasMore && Produced != Size)
    return makeError("it is shorter than its header says");
  return HasMore;
}

bool Section::step() {
  llvm::Expected<bool> HasMore = fillSome();
  bool NeedsRelocation = Image->needsRelocation(*Stored);
  if (!HasMore) {
    Shared->reportLoss(*Image, Stored->Name,
                       "cannot be read (" + toString(HasMore.takeError()) +
                           ")");
  } else if (*HasMore) {
    // The last bytes wait for the checksum, which follows them.
    if (!NeedsRelocation && Produced < Size)
      Ready.store(Produced, std::memory_order_release);
    return true;
  }
  Stream.reset();
  if (NeedsRelocation && Produced != 0)
    if (llvm::Error Failure =
            Image->relocate(*Stored, {Buffer.get(), Produced}))
      Shared->report(toString(std::move(Failure)));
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
  std::span<char> Range(Buffer.get() + Next, Populated - Next);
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
  ByteCursor Header(upTo(Offset + LongestLengthField), LittleEndian, Offset);
  dw::DwarfFormat Format{};
  uint64_t Length = readInitialLength(Header, Format);
  if (!Header || Length > Size)
    return {};
  Length += dw::getUnitLengthFieldByteSize(Format);
  if (Length > Size - Offset)
    return {};
  Bytes Data = upTo(Offset + Length);
  return Offset + Length <= Data.size() ? Data.substr(Offset, Length) : Bytes();
}

const char *Section::stringAt(uint64_t Offset) {
  Bytes Data = whole();
  if (!Data.ends_with('\0')) [[unlikely]] {
    std::call_once(Trimmed, [&] { WholeStrings = terminated(Data); });
    Data = WholeStrings;
  }
  return Offset < Data.size() ? &Data[Offset] : nullptr;
}

} // namespace llperf::dwarf
