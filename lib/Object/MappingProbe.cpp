#include "Object/MappingProbe.h"

#include "Object/JitCode.h"
#include "Object/JitFiles.h"
#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

namespace llperf {

bool MappingProbe::hasIdOfAnotherFile(const WantedObject &Mapped,
                                      uint64_t InodeGeneration,
                                      int64_t RecordedAt) const {
  // A file that came later was not there for perf to read.
  const std::optional<FileIdentity> File = FileIdentity::of(Mapped.Path);
  if (Mapped.Inode == 0 || !File || File->ModifiedAt > RecordedAt ||
      createdAt(Mapped.Path) > RecordedAt ||
      !running::keepsInodeNumbers(Mapped.Path))
    return false;
  const auto IsMapped = [&](const MappedFile &Other) {
    return Other.identity().Inode == Mapped.Inode &&
           (InodeGeneration == 0 || Other.inodeGeneration() == 0 ||
            Other.inodeGeneration() == InodeGeneration);
  };
  const auto Here = llvm::expectedToOptional(MappedFile::open(Mapped.Path));
  if (!Here || IsMapped(*Here) ||
      !llvm::expectedToOptional(ElfImage::parse(*Here, Mapped.Path, Mapped.Id)))
    return false;
  // perf's cache has a hard link to the file that it read, where it can.
  return llvm::none_of(cachedBinaryPaths(Options, Mapped), [&](auto &Path) {
    const auto Cached = llvm::expectedToOptional(MappedFile::open(Path));
    return Cached && IsMapped(*Cached);
  });
}

bool MappingProbe::wasOverwritten(const WantedObject &Mapped, int64_t MappedAt,
                                  int64_t RecordedAt) const {
  const std::optional<FileIdentity> File = FileIdentity::of(Mapped.Path);
  return File && File->Inode == Mapped.Inode && MappedAt < File->ModifiedAt &&
         File->ModifiedAt <= RecordedAt;
}

const ArchiveMember *MappingProbe::memberAt(const std::string &Path,
                                            FileOffset Offset) {
  const auto [Known, IsNew] = Archives.try_emplace(Path);
  if (IsNew)
    if (const auto File =
            llvm::expectedToOptional(MappedFile::open(Options.SymFs + Path));
        File && !File->bytes().starts_with(llvm::ELF::ElfMagic))
      Known->second = elfMembers(File->bytes());
  for (const ArchiveMember &Member : Known->second)
    if (Offset.Value - Member.Offset < Member.Size)
      return &Member;
  return nullptr;
}

bool MappingProbe::isElf(const WantedObject &Mapped) const {
  const std::string Path =
      hasInode(Mapped.Path, Mapped.Inode)
          ? Mapped.Path
          : running::pathToMappedFile(Mapped.Pid, Mapped.Path, Mapped.Inode);
  const auto File = llvm::expectedToOptional(MappedFile::open(Path));
  return File && File->bytes().starts_with(llvm::ELF::ElfMagic);
}

bool MappingProbe::holdsJitCode(int32_t Pid, const std::string &DumpPath,
                                RuntimeAddress First, RuntimeAddress Last) {
  const auto [Known, IsNew] = Jits.try_emplace({Pid, DumpPath});
  std::vector<RuntimeAddress> &Starts = Known->second;
  const auto Add = [&](const std::optional<std::string> &Path, auto Read) {
    if (const auto Code =
            Path ? llvm::expectedToOptional(Read(*Path)) : std::nullopt)
      for (const JitFunction &Function : Code->functions())
        Starts.push_back(Function.Start);
  };
  if (IsNew) {
    if (!DumpPath.empty())
      Add(findJitDump(Options, Pid, DumpPath), JitCode::readDump);
    Add(findJitMap(Options, Pid, DumpPath), JitCode::readMap);
    llvm::sort(Starts);
  }
  const auto Next = llvm::lower_bound(Starts, First);
  return Next != Starts.end() && *Next <= Last;
}

} // namespace llperf
