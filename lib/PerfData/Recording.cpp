// A perf.data file starts with a header that points to a table of the events'
// attributes and to the data, a run of records. After the data come the
// "features": optional sections, such as the build ids and the host's name,
// with a bit in the header for each that is present. A writer to a pipe cannot
// go back, so there the header is 16 bytes and the rest comes as records too.
//
// See tools/perf/Documentation/perf.data-file-format.txt in Linux.
#include "PerfData/Recording.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <array>
#include <set>

namespace llperf {
namespace {

constexpr uint64_t Magic = 0x32454c4946524550; // "PERFILE2"
/// Before 2012 the magic was a string, and so the same in both byte orders.
constexpr std::string_view OldMagic = "PERFFILE";
constexpr uint64_t PipeHeaderSize = 16, FileHeaderSize = 104;
constexpr uint64_t FeatureBitmapSize = 32, SectionSize = 16;
constexpr uint64_t OldestFileHeaderSize = FileHeaderSize - FeatureBitmapSize;
constexpr uint64_t EventTypeSize = 72;
constexpr size_t MostEvents = 16384;
/// How far into a pipe to look for header records if no sample comes.
constexpr size_t MostChunksAhead = 256;

const char *adviceOnOtherFile(Bytes Start) {
  const llvm::StringRef Text = ByteCursor(Start, {}).rest();
  if (Text.starts_with("\x1f\x8b"))
    return "it is compressed with gzip, so pipe it in through `zcat`";
  if (Text.starts_with("\xfd"
                       "7zXZ"))
    return "it is compressed with xz, so pipe it in through `xzcat`";
  if (Text.starts_with("\xff\xfe") || Text.starts_with("\xfe\xff"))
    return "it is UTF-16 text, and a saved profile must be UTF-8";
  return "give the output of `perf record`";
}

/// The bitmap is an array of the writer's `long`, whose width matters only to
/// a big-endian one. The host name, always present, shows which it was.
std::vector<unsigned> featureNumbers(Bytes Bitmap, ByteOrder Order) {
  auto Has = [&](unsigned Number, unsigned WordSize) {
    unsigned Byte = Number / 8;
    return (Bitmap[Order.isBigEndian() ? Byte ^ (WordSize - 1) : Byte] >>
            (Number % 8)) &
           1;
  };
  unsigned Hostname = unsigned(Feature::Hostname);
  unsigned WordSize = !Has(Hostname, 8) && Has(Hostname, 4) ? 4 : 8;
  std::vector<unsigned> Numbers;
  for (unsigned Number = 0; Number < Bitmap.size() * 8; ++Number)
    if (Has(Number, WordSize))
      Numbers.push_back(Number);
  return Numbers;
}

} // namespace

llvm::Expected<std::unique_ptr<Recording>>
Recording::open(std::unique_ptr<InputFile> File) {
  std::unique_ptr<Recording> Self(new Recording);
  Self->File = std::move(File);
  Self->Name = Self->File->name();
  if (llvm::Error Failure = Self->readHeader())
    return Failure;
  if (Self->Head.IsFromPerfStat)
    return makeError(Self->Name + ": written by `perf stat record`, so it "
                                  "holds no samples; use `perf record`");
  // An unfinished directory has no feature that says it is one.
  if (Self->Head.IsDirectory || Self->File->isInFolder())
    if (llvm::Error Failure = Self->findDataFiles(
            llvm::sys::path::parent_path(Self->File->path()).str()))
      return Failure;
  llvm::SmallString<128> Kallsyms(
      llvm::sys::path::parent_path(Self->File->path()));
  llvm::sys::path::append(Kallsyms, "kcore_dir/kallsyms");
  if (llvm::sys::path::filename(Self->File->path()) == "data" &&
      llvm::sys::fs::exists(Kallsyms))
    Self->Head.KallsymsPath = Kallsyms.str();
  Self->Head.complete();
  return Self;
}

llvm::Error Recording::damaged(const llvm::Twine &What) const {
  return makeError(Name + ": damaged recording: " + What +
                   "; copy or record it again");
}

llvm::Error Recording::checkEventCount(uint64_t Count) const {
  if (Count <= MostEvents)
    return llvm::Error::success();
  return damaged("it has more events than the limit of " +
                 llvm::Twine(MostEvents));
}

llvm::Error Recording::readHeader() {
  std::array<uint8_t, PipeHeaderSize> Start{};
  llvm::Expected<size_t> Got = File->read(0, Start);
  if (!Got)
    return Got.takeError();
  if (*Got == 0)
    return makeError(Name + ": empty; check that `perf record` succeeded");

  ByteOrder Native;
  uint64_t Found = Native.load<uint64_t>(Start.data());
  if (std::equal(OldMagic.begin(), OldMagic.end(), Start.begin()))
    Head.Order.Swapped = Native.load<uint64_t>(&Start[8]) > UINT32_MAX;
  else if (Found == Magic || Found == llvm::byteswap(Magic))
    Head.Order.Swapped = Found != Magic;
  else
    return makeError(Name +
                     ": not a recording (it does not start with "
                     "PERFILE2); " +
                     adviceOnOtherFile(Start));
  if (*Got < Start.size())
    return damaged("it ends inside its header");

  if (Head.Order.load<uint64_t>(&Start[8]) == PipeHeaderSize)
    return readPipeHeader();
  // The file form keeps build ids and event names after the samples.
  if (!File->isSeekable())
    if (llvm::Error Failure = File->spool())
      return Failure;
  return readFileHeader();
}

llvm::Error Recording::readPipeHeader() {
  DataBegin = PipeHeaderSize;
  rewind();
  // Features can come before the attributes that they describe.
  std::vector<Record> Descriptions;
  for (bool SawSample = false;
       !SawSample && ReadAhead.size() < MostChunksAhead;) {
    Chunk Next;
    llvm::Expected<bool> More = Stream->next(Next);
    if (!More)
      return More.takeError();
    if (!*More)
      break;
    for (uint32_t Start : Next.Starts) {
      Record Current = Record::at(Next.Data.get() + Start, Head.Order);
      SawSample |= Current.Type == RecordType::Sample;
      if (Current.Type == RecordType::Attribute) {
        if (!Head.addPipeRecord(Current))
          return damaged("an event's attributes are cut short");
        if (llvm::Error Excess = checkEventCount(Head.Events.size()))
          return Excess;
      } else if (Current.Type > RecordType::Attribute) {
        Descriptions.push_back(Current);
      }
    }
    ReadAhead.push_back(std::move(Next));
  }
  if (Head.Events.empty())
    return damaged("it describes no events");
  Head.indexEvents();
  std::vector<uint8_t> Tracing = Stream->takeTracingData();
  bool Whole = Tracing.empty() || Head.Tracing.parse(Tracing);
  for (const Record &Description : Descriptions)
    Whole &= Head.addPipeRecord(Description);
  if (!Whole)
    HeaderProblems.emplace_back("part of its header is damaged");
  return llvm::Error::success();
}

void Recording::noteSection(uint64_t Offset, uint64_t Size) {
  if (Size != 0 && Offset <= File->size() && Size <= File->size() - Offset)
    KnownEnd = std::max(KnownEnd, Offset + Size);
}

/// Other bytes after the end are no loss, and writers may pad.
llvm::Error Recording::checkForJoinedInput() {
  constexpr uint64_t MostPadding = 4096;
  uint64_t End = std::max(KnownEnd, DataEnd);
  auto Rest = readSection(End, MostPadding);
  if (!Rest)
    return Rest.takeError();
  for (size_t At = 0; At < Rest->size(); ++At)
    if (startsAnotherInput(Bytes(*Rest).subspan(At))) {
      HeaderProblems.push_back(joinedClause(End + At));
      break;
    }
  return llvm::Error::success();
}

/// Gives less than Size where the file or the limit on a section ends first.
llvm::Expected<std::vector<uint8_t>> Recording::readSection(uint64_t Offset,
                                                            uint64_t Size) {
  noteSection(Offset, Size);
  uint64_t Available = File->size() - std::min(Offset, File->size());
  std::vector<uint8_t> Data(std::min({Size, Available, LargestHeaderSection}));
  llvm::Expected<size_t> Got = File->read(Offset, Data);
  if (!Got)
    return Got.takeError();
  Data.resize(*Got);
  return Data;
}

llvm::Error Recording::readFileHeader() {
  auto Data = readSection(0, FileHeaderSize);
  if (!Data)
    return Data.takeError();
  ByteCursor Fields(*Data, Head.Order);
  Fields.skip(8); // magic
  uint64_t HeaderSize = Fields.u64(), Stride = Fields.u64();
  uint64_t AttributesOffset = Fields.u64(), AttributesSize = Fields.u64();
  DataBegin = Fields.u64();
  uint64_t DataSize = Fields.u64();
  uint64_t TypesOffset = Fields.u64(), TypesSize = Fields.u64();
  Bytes Bitmap =
      Fields.bytes(HeaderSize < FileHeaderSize ? 0 : FeatureBitmapSize);
  if (!Fields.ok())
    return damaged("it ends inside its header");
  if (HeaderSize < OldestFileHeaderSize)
    return damaged("its header's size is " + llvm::Twine(HeaderSize));
  if (DataBegin < OldestFileHeaderSize || DataBegin > File->size())
    return damaged("its samples would start outside the file");
  if (llvm::Error Failure =
          readAttributes(AttributesOffset, AttributesSize, Stride))
    return Failure;

  // perf writes the size and the features last of all.
  Unfinished = DataSize == 0 || DataSize > File->size() - DataBegin;
  if (Unfinished) {
    HeaderProblems.emplace_back(
        DataSize == 0
            ? "it is unfinished (was `perf record` killed?), so its table of "
              "build ids is missing"
            : "it is cut short, so its table of build ids is missing");
  } else {
    DataEnd = DataBegin + DataSize;
    if (llvm::Error Failure = readFeatures(Bitmap))
      return Failure;
  }
  auto Types = readSection(TypesOffset, TypesSize);
  if (!Types)
    return Types.takeError();
  for (ByteCursor Entries(*Types, Head.Order);
       Entries.remaining() >= EventTypeSize;)
    Head.addEventType({Entries.bytes(EventTypeSize), Head.Order});
  rewind();
  return Unfinished ? llvm::Error::success() : checkForJoinedInput();
}

llvm::Error Recording::readAttributes(uint64_t Offset, uint64_t Size,
                                      uint64_t Stride) {
  if (Stride < Attribute::OldestSize + SectionSize || Size == 0 ||
      Size % Stride != 0)
    return damaged("its table of events has an impossible size");
  if (llvm::Error Excess = checkEventCount(Size / Stride))
    return Excess;
  auto Table = readSection(Offset, Size);
  if (!Table)
    return Table.takeError();
  if (Table->size() != Size)
    return damaged("its table of events lies outside the file");
  // Lists of ids do not overlap, so together they fit in the file.
  uint64_t IdBudget = std::min(File->size(), LargestHeaderSection);
  for (ByteCursor Fields(*Table, Head.Order); Fields.remaining() != 0;) {
    Attribute &Event = Head.Events.emplace_back(
        Attribute::parse(Fields.bytes(Stride - SectionSize), Head.Order));
    uint64_t IdsOffset = Fields.u64(), IdsSize = Fields.u64();
    auto Ids = readSection(IdsOffset, std::min(IdsSize, IdBudget));
    if (!Ids)
      return Ids.takeError();
    if (Ids->size() != IdsSize)
      return damaged("an event's ids lie outside the file");
    IdBudget -= IdsSize;
    for (ByteCursor List(*Ids, Head.Order); List.remaining() >= 8;)
      Event.Ids.push_back(List.u64());
  }
  Head.indexEvents();
  return llvm::Error::success();
}

llvm::Error Recording::readFeatures(Bytes Bitmap) {
  if (Bitmap.empty())
    return llvm::Error::success();
  std::vector<unsigned> Numbers = featureNumbers(Bitmap, Head.Order);
  auto Table = readSection(DataEnd, Numbers.size() * SectionSize);
  if (!Table)
    return Table.takeError();
  ByteCursor Sections(*Table, Head.Order);
  bool Whole = true, IdsWhole = true;
  for (unsigned Number : Numbers) {
    uint64_t Offset = Sections.u64(), Size = Sections.u64();
    noteSection(Offset, Size);
    if (!Header::usesFeature(Number))
      continue;
    auto Data = readSection(Offset, Size);
    if (!Data)
      return Data.takeError();
    (Number == unsigned(Feature::BuildIds) ? IdsWhole : Whole) &=
        Sections.ok() && Head.addFeature(Number, *Data) && Data->size() == Size;
  }
  if (!IdsWhole)
    HeaderProblems.emplace_back("its table of build ids is damaged");
  else if (!Whole)
    HeaderProblems.emplace_back("part of its header is damaged");
  return llvm::Error::success();
}

llvm::Error Recording::findDataFiles(const std::string &Folder) {
  std::error_code Code;
  std::set<unsigned> Readable;
  uint64_t Count = 0;
  for (llvm::sys::fs::directory_iterator
           Entry(Folder.empty() ? "." : Folder, Code),
       Last;
       !Code && Entry != Last; Entry.increment(Code)) {
    llvm::StringRef Suffix = llvm::sys::path::filename(Entry->path());
    unsigned Number = 0;
    if (!Suffix.consume_front("data.") || Suffix.getAsInteger(10, Number))
      continue;
    Count = std::max(Count, Number + uint64_t(1));
    if (llvm::sys::fs::is_regular_file(Entry->path())) {
      DataPaths.push_back(Entry->path());
      Readable.insert(Number);
    }
  }
  if (Code)
    return makeError(Folder + ": " + Code.message());
  if (DataPaths.empty() && Head.IsDirectory)
    return makeError(Name + ": only the header of a recording made with "
                            "--threads; give its whole folder to -i");
  // perf numbers them from zero, with no gaps.
  if (uint64_t Lost = Count - Readable.size()) {
    unsigned First = 0;
    while (Readable.contains(First))
      ++First;
    HeaderProblems.push_back(
        "its part data." + std::to_string(First) +
        (Lost > 1 ? " (and " + std::to_string(Lost - 1) + " more)" : "") +
        " is missing or not a regular file");
  }
  std::sort(DataPaths.begin(), DataPaths.end());
  Head.IsDirectory = !DataPaths.empty();
  return llvm::Error::success();
}

uint64_t Recording::bytesLeft() const {
  if (!Stream)
    return 0;
  if (!File->isSeekable() || Head.IsDirectory)
    return UINT64_MAX;
  return File->size() - std::min(Stream->position(), File->size());
}

void Recording::rewind() {
  ReadAhead.clear();
  DataProblems.clear();
  NextDataPath = BytesRead = 0;
  Stream =
      std::make_unique<RecordStream>(*File, DataBegin, DataEnd, Head.Order);
}

llvm::Expected<bool> Recording::next(Chunk &Into) {
  if (!ReadAhead.empty()) {
    Into = std::move(ReadAhead.front());
    ReadAhead.pop_front();
    return true;
  }
  while (Stream) {
    uint64_t Before = Stream->position();
    llvm::Expected<bool> More = Stream->next(Into);
    BytesRead += Stream->position() - Before;
    if (!More || *More)
      return More;
    std::string Part = NextDataPath ? DataFile->name() + ": " : "";
    if (std::string Damage = Stream->damage(); !Damage.empty())
      DataProblems.push_back(Part + Damage);
    if (std::optional<uint64_t> Offset = Stream->joinedAt())
      DataProblems.push_back(Part + joinedClause(*Offset));
    Stream.reset();
    if (NextDataPath == DataPaths.size())
      break;
    auto Opened = InputFile::open(DataPaths[NextDataPath++]);
    if (!Opened)
      return Opened.takeError();
    DataFile = std::move(*Opened);
    Stream =
        std::make_unique<RecordStream>(*DataFile, 0, UINT64_MAX, Head.Order);
  }
  return false;
}

std::vector<std::string> Recording::problems() const {
  std::vector<std::string> All = HeaderProblems;
  // An unfinished file is expected to end badly.
  for (const std::string &Problem : DataProblems)
    if (!Unfinished || !Problem.ends_with(RecordStream::CutShortClause))
      All.push_back(Problem);
  return All;
}

} // namespace llperf
