#include "Object/MappedFile.h"

#include "llvm/Support/FileSystem.h"

#include <array>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace llperf {
namespace {

int64_t nanoseconds(const timespec &Time) {
  int64_t Result = 0;
  if (__builtin_mul_overflow(Time.tv_sec, 1'000'000'000, &Result) ||
      __builtin_add_overflow(Result, Time.tv_nsec, &Result))
    return 0;
  return Result;
}

FileIdentity identify(const struct stat &Status) {
  return {Status.st_dev, Status.st_ino, static_cast<uint64_t>(Status.st_size),
          nanoseconds(Status.st_mtim), nanoseconds(Status.st_ctim)};
}

llvm::Error lastError() {
  return llvm::errorCodeToError(llvm::errnoAsErrorCode());
}

llvm::Error checkRegular(int Result, const struct stat &Status) {
  if (Result != 0)
    return lastError();
  if (S_ISDIR(Status.st_mode))
    return llvm::errorCodeToError(
        std::make_error_code(std::errc::is_a_directory));
  if (!S_ISREG(Status.st_mode))
    return makeError("not a regular file");
  return llvm::Error::success();
}

} // namespace

std::optional<FileIdentity> FileIdentity::of(const std::string &Path) {
  struct stat Status = {};
  if (::stat(Path.c_str(), &Status) != 0)
    return std::nullopt;
  return identify(Status);
}

int64_t createdAt(const std::string &Path) {
  struct statx Status = {};
  ::statx(AT_FDCWD, Path.c_str(), 0, STATX_BTIME | STATX_CTIME, &Status);
  const statx_timestamp Time =
      Status.stx_mask & STATX_BTIME ? Status.stx_btime : Status.stx_ctime;
  return nanoseconds({Time.tv_sec, Time.tv_nsec});
}

bool hasInode(const std::string &Path, uint64_t Inode) {
  std::optional<FileIdentity> File = FileIdentity::of(Path);
  return File && File->Inode == Inode;
}

MappedFile::MappedFile(std::string Contents, const FileIdentity &Origin)
    : Identity(Origin) {
  auto Held = std::make_shared<const std::string>(std::move(Contents));
  Bytes = *Held;
  Owner = std::move(Held);
}

llvm::Expected<MappedFile> MappedFile::open(const std::string &Path) {
  // Merely opening a device can act on it, so look first; then look again at
  // what was opened, which may be something else by now.
  struct stat Status = {};
  if (llvm::Error E = checkRegular(::stat(Path.c_str(), &Status), Status))
    return E;
  int File = ::open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return lastError();
  const std::unique_ptr<int, void (*)(int *)> Closer(
      &File, [](int *Open) { ::close(*Open); });
  if (llvm::Error E = checkRegular(::fstat(File, &Status), Status))
    return E;

  MappedFile Result;
  Result.Identity = identify(Status);
  // The request is declared for a long, but file systems store an int.
  std::array<uint32_t, 2> Version = {};
  if (::ioctl(File, FS_IOC_GETVERSION, Version.data()) == 0)
    Result.Generation = Version[0];
  if (Status.st_size == 0)
    return Result;
  using llvm::sys::fs::mapped_file_region;
  std::error_code Failure;
  auto Region = std::make_shared<mapped_file_region>(
      File, mapped_file_region::readonly, Status.st_size, 0, Failure);
  if (Failure)
    return llvm::errorCodeToError(Failure);
  Result.Bytes = {Region->const_data(), Region->size()};
  Result.Owner = std::move(Region);
  Result.IsMapped = true;
  return Result;
}

void MappedFile::evict(std::string_view Part) const {
  size_t Slack = reinterpret_cast<uintptr_t>(Part.data()) % ::getpagesize();
  if (IsMapped)
    ::madvise(const_cast<char *>(Part.data() - Slack), Part.size() + Slack,
              MADV_DONTNEED);
}

} // namespace llperf
