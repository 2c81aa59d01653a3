#include "Object/ObjectFiles.h"

#include "Object/ElfSymbols.h"
#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Object/Unpack.h"
#include "Support/ByteCursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <array>
#include <isa-l/crc.h>

namespace llperf {
namespace {

using Role = Candidate::Role;

bool isAnything(const ElfImage &) { return true; }
bool hasCode(const ElfImage &Image) { return Image.hasCode(); }
bool hasSymtab(const ElfImage &Image) {
  Soundness Found = judgeSymbols(Image);
  // One that is cut off has had its warning.
  if (Found == Soundness::Damaged && Image.sectionOfType(llvm::ELF::SHT_SYMTAB))
    Image.warn(".symtab is damaged, and is not used: it gives no names");
  return Found == Soundness::Usable;
}

/// Reads only the start of the first unit's header in .debug_info, so that the
/// search can quickly go past a damaged copy.
bool hasSoundDwarf(const ElfImage &Image) {
  const ElfSection *Info = Image.section(".debug_info");
  if (!Info)
    return false;
  std::array<char, 16> Inflated{};
  std::string_view Start = Info->Stored;
  if (Info->Packing != Compression::None) {
    std::span<char> Room = Inflated;
    if (auto Stream = llvm::expectedToOptional(startUnpacking(Image, *Info)))
      llvm::consumeError((*Stream)->inflate(Room).takeError());
    Start = {Inflated.data(), Inflated.size() - Room.size()};
  }
  ByteCursor Header(Start, Image.isLittleEndian());
  uint64_t Length = Header.u32();
  if (Length == UINT32_MAX)
    Length = Header.u64();
  uint64_t Version = Header.word(2);
  return Header && Length < Info->Size && Version >= 2 && Version <= 5;
}

bool hasDwarf(const ElfImage &Image) {
  return Image.section(".debug_info") != nullptr;
}
bool hasLinesAlone(const ElfImage &Image) {
  return Image.section(".debug_line") != nullptr;
}
bool hasDebugFrame(const ElfImage &Image) {
  return Image.section(".debug_frame") != nullptr;
}

uint32_t checksum(const ElfImage &Image) {
  std::string_view Bytes = Image.bytes();
  return crc32_gzip_refl(0, reinterpret_cast<const uint8_t *>(Bytes.data()),
                         Bytes.size());
}

} // namespace

Refusal Refusal::wrongId(std::string Path, BuildId Wanted, BuildId Found) {
  return {.Path = std::move(Path),
          .Why = WrongBuildId(Found).message(),
          .FoundId = std::move(Found),
          .WantedId = std::move(Wanted)};
}

std::string Refusal::message() const {
  if (!FoundId)
    return Path + ": " + Why;
  return Path + ": not used: " + Why + ", and " + WantedId.hex() + " is wanted";
}

/// The first file that meets the need. Since the order is fixed, the answer
/// does not depend on what was asked before.
ImagePtr ObjectFiles::find(Need Meets, Reach HowFar) {
  std::scoped_lock Guard(Lock);
  for (size_t I = 0; I < Accepted.size() || acceptAnother(); ++I)
    if (Meets(*Accepted[I]))
      return Accepted[I];
  if (HowFar == Reach::Local)
    return nullptr;
  auto Download = [&](std::optional<ImagePtr> &Slot, bool Executable) {
    if (!Slot)
      Slot = download(Id, Executable);
    return *Slot && Meets(**Slot) ? *Slot : nullptr;
  };
  ImagePtr Found = Meets == hasCode ? nullptr : Download(ServedDebug, false);
  if (!Found && (Meets == hasCode || Accepted.empty()))
    Found = Download(ServedBinary, true);
  return Found;
}

/// Kept, since the test of a compressed section inflates its start.
ImagePtr ObjectFiles::dwarf() {
  std::call_once(DwarfSought, [&] {
    ImagePtr Sound = find(hasSoundDwarf, Reach::Servers);
    ImagePtr First = find(hasDwarf, Reach::Servers);
    if (Sound && First != Sound)
      First->warn(".debug_info is damaged, so that of " + Sound->path() +
                  " is used");
    // Later units of a damaged one may still be read.
    Dwarf = Sound ? Sound : First ? First : find(hasLinesAlone, Reach::Local);
  });
  return Dwarf;
}

ImagePtr ObjectFiles::findCompanion(const Candidates &Paths,
                                    const BuildId &ItsId) {
  std::scoped_lock Guard(Lock);
  for (const Candidate &Next : Paths) {
    Seen.try_emplace(Next.Path, FileIdentity::of(Next.Path));
    if (ImagePtr Image = open(Next, ItsId))
      return Image;
  }
  return download(ItsId, false);
}

bool ObjectFiles::hasChanged() const {
  std::scoped_lock Guard(Lock);
  const auto AnyChanged = [&](bool Existed) {
    return llvm::any_of(Seen, [&](const auto &Entry) {
      const auto &[Path, Then] = Entry;
      return Then.has_value() == Existed && FileIdentity::of(Path) != Then;
    });
  };
  // The images are safe to read only after the first test.
  return AnyChanged(/*Existed=*/true) ||
         (llvm::none_of(
              Accepted,
              [](const ImagePtr &Image) { return hasDwarf(*Image); }) &&
          AnyChanged(/*Existed=*/false));
}

std::vector<Refusal> ObjectFiles::refusals() const {
  std::scoped_lock Guard(Lock);
  return Refused;
}

std::vector<FileProblem> ObjectFiles::takeProblems() {
  std::scoped_lock Guard(Lock);
  std::vector<ImagePtr> Used = Accepted;
  for (const std::optional<ImagePtr> &Served : {ServedDebug, ServedBinary})
    if (Served && *Served)
      Used.push_back(*Served);
  if (Index)
    Used.push_back(Index->outline());
  std::vector<FileProblem> Problems;
  for (const ImagePtr &Image : Used)
    for (std::string &Message : Image->takeWarnings())
      Problems.push_back({Image->path(), std::move(Message)});
  return Problems;
}

/// Each stage's paths depend on what the earlier ones found.
Candidates ObjectFiles::nextStage() {
  switch (Reached) {
  case Stage::Binary:
    Reached = Stage::ById;
    return binaryPaths(options(), Wanted);
  case Stage::ById:
    Reached = Stage::ByName;
    return pathsById(*Context, Wanted, Id);
  default:
    Reached = Stage::Done;
    return pathsByName(options(), Wanted,
                       Accepted.empty() ? nullptr : Accepted[0].get());
  }
}

bool ObjectFiles::acceptAnother() {
  while (!Pending.empty() || Reached != Stage::Done) {
    if (Pending.empty()) {
      Pending = nextStage();
      std::reverse(Pending.begin(), Pending.end());
      continue;
    }
    Candidate Next = std::move(Pending.back());
    Pending.pop_back();
    if (ImagePtr Image = consider(Next)) {
      if (Accepted.empty())
        Id = Image->buildId();
      Accepted.push_back(std::move(Image));
      return true;
    }
  }
  return false;
}

ImagePtr ObjectFiles::consider(const Candidate &Next) {
  // With no id, the binary itself is taken on trust, and nothing else is.
  bool NeedsChecksum =
      Id.empty() && (!Accepted.empty() || Reached != Stage::ById);
  if (NeedsChecksum && !Next.Checksum)
    return nullptr;
  const std::optional<FileIdentity> File = FileIdentity::of(Next.Path);
  Seen.try_emplace(Next.Path, File);
  if (File) {
    if (llvm::is_contained(Tried, *File))
      return nullptr;
    Tried.push_back(*File);
  }
  ImagePtr Image = open(Next, Id);
  if (Image && NeedsChecksum && checksum(*Image) != Next.Checksum) {
    refuse(Next, makeError("its checksum is not the one in the debug link"));
    return nullptr;
  }
  return Image;
}

ImagePtr ObjectFiles::open(const Candidate &Next, const BuildId &ItsId) {
  llvm::Expected<ImagePtr> Image =
      Next.As == Role::OwnVdso
          ? ElfImage::parse(MappedFile(std::string(running::vdso())), Next.Path,
                            ItsId)
          : ElfImage::open(Next.Path, ItsId);
  if (Image)
    return *Image;
  refuse(Next, Image.takeError(), ItsId);
  return nullptr;
}

void ObjectFiles::refuse(const Candidate &Next, llvm::Error Cause,
                         const BuildId &ItsId) {
  Refusal Entry{Next.Path};
  bool IsAbsent = false;
  llvm::handleAllErrors(
      std::move(Cause),
      [&](const WrongBuildId &Wrong) {
        Entry = Refusal::wrongId(Next.Path, ItsId, Wrong.found());
      },
      [&](const llvm::ECError &System) {
        std::error_code Code = System.convertToErrorCode();
        Entry.Why = System.message();
        IsAbsent = Code == std::errc::no_such_file_or_directory ||
                   Code == std::errc::not_a_directory;
      },
      [&](const llvm::ErrorInfoBase &Other) { Entry.Why = Other.message(); });
  Entry.IsDebugFile = Next.As == Role::DebugFile;
  Entry.IsNotable = Next.As == Role::NamedByUser;
  auto IsSame = [&](const Refusal &Old) { return Old.Path == Entry.Path; };
  if (Next.As != Role::Guess && (!IsAbsent || Entry.IsNotable) &&
      llvm::none_of(Refused, IsSame))
    Refused.push_back(std::move(Entry));
}

ImagePtr ObjectFiles::download(const BuildId &ItsId, bool Executable) {
  if (!options().Debuginfod || ItsId.empty())
    return nullptr;
  ImagePtr Image;
  const auto Take = [&](const std::string &Path) {
    return ElfImage::open(Path, ItsId).moveInto(Image);
  };
  if (llvm::Error Failure =
          Context->Servers.fetch(Executable ? Debuginfod::Kind::Executable
                                            : Debuginfod::Kind::DebugInfo,
                                 ItsId.withoutPadding(), Take))
    refuse({"debuginfod", Role::NamedByUser}, std::move(Failure));
  return Image;
}

void ObjectFiles::openIndex() {
  // With no id wanted, this finds it.
  find(isAnything, Reach::Local);
  const std::scoped_lock Guard(Lock);
  if (Id.empty() || options().IndexDir.empty() ||
      options().Reader == DwarfReader::Llvm)
    return;
  const std::string Path = IndexFile::pathFor(options().IndexDir, Id);
  if (!Seen.try_emplace(Path, FileIdentity::of(Path)).first->second)
    return;
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  const char *Remedy =
      File ? "; make it again with `perf-symbolize --make-index`" : "";
  if (llvm::Error Failure =
          File ? IndexFile::parse(std::move(*File), Path, Id).moveInto(Index)
               : File.takeError())
    Refused.push_back({.Path = Path,
                       .Why = "this index is not used: " +
                              llvm::toString(std::move(Failure)) + Remedy,
                       .IsDebugFile = true,
                       .IsNotable = true});
}

std::shared_ptr<const IndexFile> ObjectFiles::index() {
  std::call_once(IndexSought, [&] { openIndex(); });
  return Index;
}

Coverage ObjectFiles::coverage(Reach HowFar) {
  Coverage Found{.HasCode = code(HowFar) != nullptr};
  for (const ImagePtr &Image : symbols(HowFar))
    Found.Symbols = std::max<uint64_t>(
        Found.Symbols,
        Image->symbolCount(*Image->sectionOfType(llvm::ELF::SHT_SYMTAB)));
  ImagePtr Debug = find(hasDwarf, HowFar);
  if (!Debug)
    Debug = find(hasLinesAlone, Reach::Local);
  for (const char *Name : {".debug_info", ".debug_line"})
    if (const ElfSection *Section = Debug ? Debug->section(Name) : nullptr)
      Found.DwarfBytes += Section->Size;
  return Found;
}

ImagePtr ObjectFiles::primary() {
  if (ImagePtr Local = find(isAnything, Reach::Local))
    return Local;
  return index() ? Index->outline() : find(isAnything, Reach::Servers);
}

ImagePtr ObjectFiles::code(Reach HowFar) { return find(hasCode, HowFar); }

ImagePtr ObjectFiles::layout() {
  if (ImagePtr Local = code(Reach::Local))
    return Local;
  return index() && Index->summary().Sources.HasCode ? Index->outline()
                                                     : code();
}

bool ObjectFiles::hasSymbols(Reach HowFar) {
  return (index() && Index->summary().Sources.Symbols != 0) ||
         !symbols(HowFar).empty();
}

ImagePtr ObjectFiles::debugFrame() {
  return find(hasDebugFrame, Reach::Servers);
}

ObjectFiles::Holdings ObjectFiles::holdings() {
  const auto Has = [&](Need Meets) {
    return find(Meets, Reach::Local) != nullptr;
  };
  return {Has(hasDwarf), Has(hasSymtab), Has(hasCode), Has(isAnything)};
}

std::vector<ImagePtr> ObjectFiles::symbols(Reach HowFar) {
  ImagePtr First = find(hasSymtab, HowFar);
  if (!First)
    return {};
  // A binary may keep some of its symbols, and its debug file all of them.
  ImagePtr Debug = find(hasDwarf, Reach::Local);
  if (Debug && Debug != First && hasSymtab(*Debug))
    return {Debug, First};
  return {First};
}

ImagePtr ObjectFiles::supplement(const std::string &Path,
                                 const BuildId &ItsId) {
  ImagePtr DebugFile = dwarf();
  if (!DebugFile)
    return nullptr;
  Candidates Paths = supplementPaths(options(), *DebugFile, Path);
  llvm::append_range(Paths, pathsById(*Context, {}, ItsId));
  return findCompanion(Paths, ItsId);
}

ImagePtr ObjectFiles::splitDwarf(const std::string &Path) {
  return findCompanion(debugFilePaths(options(), Path), BuildId());
}

} // namespace llperf
