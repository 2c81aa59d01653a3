#include "Object/IndexFile.h"

#include "Support/ByteCursor.h"
#include "Support/ByteWriter.h"

#include <isa-l/crc.h>
#include <zstd.h>

namespace llperf {
namespace {

constexpr std::string_view Magic = "llperfIX";
/// The magic and the version come first in every version.
constexpr size_t ChecksumAt = Magic.size() + 4, CheckedFrom = ChecksumAt + 4;
/// A page's key, and where it ends among the pages.
constexpr size_t EntrySize = 16;
constexpr uint64_t LargestPage = 64 << 20, MostBytes = uint64_t(4) << 30;

uint32_t checksumOf(std::string_view Bytes) {
  Bytes.remove_prefix(CheckedFrom);
  return crc32_gzip_refl(0, reinterpret_cast<const uint8_t *>(Bytes.data()),
                         Bytes.size());
}

std::string encodeSummary(const IndexSummary &Summary) {
  ByteWriter Out;
  Out.uleb(Summary.Sources.Symbols).uleb(Summary.Sources.DwarfBytes);
  Out.uleb(Summary.Sources.HasCode).uleb(Summary.IsStripped);
  Out.uleb(Summary.HasDamagedSymbols).uleb(Summary.Problems.size());
  for (const std::string &Problem : Summary.Problems)
    Out.cString(Problem);
  return std::move(Out.Bytes);
}

bool decodeSummary(std::string_view Page, IndexSummary &Summary) {
  ByteCursor In(Page, /*LittleEndian=*/true);
  Summary = {
      {In.uleb(), In.uleb(), In.uleb() != 0}, In.uleb() != 0, In.uleb() != 0};
  for (uint64_t Left = In.uleb(); Left != 0 && In; --Left)
    Summary.Problems.emplace_back(In.cString());
  return In.ok();
}

llvm::Error damaged() { return makeError("it is damaged"); }

} // namespace

std::string IndexFile::pathFor(const std::string &Folder, const BuildId &Id) {
  const BuildId Cut(Id.bytes().substr(0, BuildId::RecordedSize));
  return Folder + (Folder.ends_with('/') ? "" : "/") +
         Cut.withoutPadding().hex() + ".index";
}

llvm::Error IndexFile::readDirectory() {
  const std::string_view Bytes = File.bytes();
  if (!Bytes.starts_with(Magic.substr(0, Bytes.size())))
    return makeError("it is not an index");
  ByteCursor In(Bytes, /*LittleEndian=*/true, Magic.size());
  const uint32_t Found = In.u32();
  if (Found > Version)
    return makeError("it has version " + llvm::Twine(Found) +
                     ", and this llperf reads only up to version " +
                     llvm::Twine(Version));
  const uint32_t Checksum = In.u32();
  if (In.u64() > Bytes.size() || !In)
    return makeError("it is cut short");
  if (Found == 0 || Checksum != checksumOf(Bytes))
    return damaged();
  size_t Entries = 0;
  for (Extent &Table : Tables) {
    Table = {Entries, In.u32()};
    Entries += Table.Count;
  }
  Directory = In.take(Entries * EntrySize);
  Pages = In.rest();
  return In ? llvm::Error::success() : damaged();
}

llvm::Expected<std::shared_ptr<const IndexFile>>
IndexFile::parse(MappedFile File, const std::string &Path,
                 const BuildId &Wanted) {
  std::shared_ptr<IndexFile> Index(new IndexFile(std::move(File)));
  if (llvm::Error Failure = Index->readDirectory())
    return Failure;
  PageReader Reader(*Index);
  if (!decodeSummary(Reader.read(IndexTable::Summary, 0), Index->Summary))
    return damaged();
  Index->Outline = ElfImage::fromOutline(
      MappedFile(Reader.read(IndexTable::Outline, 0), Index->File.identity()),
      Path);
  if (!Index->Outline)
    return damaged();
  if (const BuildId &Found = Index->Outline->buildId();
      !Wanted.empty() && !Wanted.accepts(Found))
    return llvm::make_error<WrongBuildId>(Found);
  return Index;
}

uint64_t IndexFile::directoryWord(size_t Entry, size_t Word) const {
  return llvm::support::endian::read64le(
      &Directory[(Entry * EntrySize) + (Word * 8)]);
}

uint64_t IndexFile::key(IndexTable Which, size_t Page) const {
  return directoryWord(Tables[size_t(Which)].First + Page, 0);
}

std::optional<size_t> IndexFile::pageWith(IndexTable Which,
                                          uint64_t Key) const {
  size_t Low = 0, High = pageCount(Which);
  while (Low < High)
    if (const size_t Middle = (Low + High) / 2; key(Which, Middle) <= Key)
      Low = Middle + 1;
    else
      High = Middle;
  return Low == 0 ? std::nullopt : std::optional(Low - 1);
}

void IndexFile::reportDamage() const {
  if (Outline)
    Outline->warn("this index is damaged, so some names and lines are missing; "
                  "delete it, or make it again");
}

void IndexFile::PageReader::Free::operator()(ZSTD_DCtx *Context) const {
  ZSTD_freeDCtx(Context);
}

std::string IndexFile::PageReader::read(IndexTable Which, size_t Page) {
  if (!Context)
    Context.reset(ZSTD_createDCtx());
  const size_t Entry = Index.Tables[size_t(Which)].First + Page;
  const llvm::StringRef Stored =
      Page < Index.pageCount(Which)
          ? llvm::StringRef(Index.Pages)
                .slice(Entry == 0 ? 0 : Index.directoryWord(Entry - 1, 1),
                       Index.directoryWord(Entry, 1))
          : "";
  const uint64_t Size = ZSTD_getFrameContentSize(Stored.data(), Stored.size());
  std::string Bytes(Size <= LargestPage ? Size : 0, '\0');
  if (Context &&
      ZSTD_decompressDCtx(Context.get(), Bytes.data(), Bytes.size(),
                          Stored.data(), Stored.size()) == Size &&
      Size <= LargestPage)
    return Bytes;
  Index.reportDamage();
  return {};
}

void IndexFileWriter::addPage(IndexTable Which, uint64_t Key,
                              std::string Bytes) {
  Total += Bytes.size();
  IsTooLarge |= Bytes.size() > LargestPage || Total > MostBytes;
  if (!IsTooLarge)
    Tables[size_t(Which)].push_back({Key, std::move(Bytes)});
}

llvm::Expected<std::string> IndexFileWriter::finish(const IndexSummary &Summary,
                                                    const ElfImage &Binary,
                                                    Workers Threads) {
  // Higher levels save a few percent, and take several times as long.
  constexpr int Level = 6;

  addPage(IndexTable::Summary, 0, encodeSummary(Summary));
  addPage(IndexTable::Outline, 0, Binary.outline());
  if (IsTooLarge)
    return makeError("its index would pass the limits of " +
                     llvm::Twine(MostBytes >> 30) + " GiB, and of " +
                     llvm::Twine(LargestPage >> 20) +
                     " MiB in a page, before compression");
  std::vector<Page *> All;
  for (std::vector<Page> &Table : Tables)
    llvm::append_range(All, llvm::make_pointer_range(Table));
  parallelRanges(Threads, All.size(), [&](unsigned, size_t First, size_t End) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> Context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    for (Page *Next : std::span(All).subspan(First, End - First)) {
      std::string Packed(ZSTD_compressBound(Next->Bytes.size()), '\0');
      Packed.resize(ZSTD_compressCCtx(Context.get(), Packed.data(),
                                      Packed.size(), Next->Bytes.data(),
                                      Next->Bytes.size(), Level));
      Next->Bytes = Packed;
    }
  });

  ByteWriter Out;
  Out.Bytes = Magic;
  Out.fixed(IndexFile::Version).fixed(uint32_t(0)).fixed(uint64_t(0));
  for (const std::vector<Page> &Table : Tables)
    Out.fixed(static_cast<uint32_t>(Table.size()));
  uint64_t End = 0;
  for (const Page *Next : All) {
    End += Next->Bytes.size();
    Out.fixed(Next->Key).fixed(End);
  }
  for (const Page *Next : All)
    Out.Bytes += Next->Bytes;
  sealIndex(Out.Bytes);
  return std::move(Out.Bytes);
}

void sealIndex(std::string &Bytes) {
  namespace endian = llvm::support::endian;
  if (Bytes.size() < CheckedFrom + 8)
    return;
  endian::write64le(&Bytes[CheckedFrom], Bytes.size());
  endian::write32le(&Bytes[ChecksumAt], checksumOf(Bytes));
}

} // namespace llperf
