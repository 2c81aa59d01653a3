#include "PerfData/InputFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace llperf {

constexpr size_t StartSize = 16;

static llvm::Error systemError(const std::string &Name) {
  return makeError(Name + ": " + llvm::sys::StrError());
}

llvm::Expected<std::unique_ptr<InputFile>>
InputFile::open(const std::string &Given) {
  bool IsStdin = Given == "-";
  std::string Name = IsStdin ? "standard input" : Given;
  std::string Path = IsStdin ? "" : Given;
  if (!IsStdin && llvm::sys::fs::is_directory(Path)) {
    Path += "/data";
    if (!llvm::sys::fs::is_regular_file(Path))
      return makeError(Name + ": a folder, but not a recording: it holds no "
                              "file named `data`");
  }
  int Descriptor = IsStdin ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : ::open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (Descriptor < 0 && errno == ENOENT)
    return makeError(Name + ": no such file; make one with `perf record`, or "
                            "name another with -i");
  if (Descriptor < 0)
    return systemError(Name);
  std::unique_ptr<InputFile> File(new InputFile(Name, Descriptor));
  struct stat Status{};
  if (::fstat(Descriptor, &Status) != 0)
    return systemError(Name);
  if (S_ISREG(Status.st_mode)) {
    File->Seekable = true;
    File->Size = Status.st_size;
    File->ModifiedAt =
        Status.st_mtim.tv_sec * 1'000'000'000LL + Status.st_mtim.tv_nsec;
  } else if (S_ISFIFO(Status.st_mode)) {
    // Fewer switches between the writer and us. Refusal only costs time.
    ::fcntl(Descriptor, F_SETPIPE_SZ, 1 << 20);
  }
  File->Path = Path;
  std::vector<uint8_t> Start(StartSize);
  llvm::Expected<size_t> Got = File->read(0, Start);
  if (!Got)
    return Got.takeError();
  Start.resize(*Got);
  File->Start = std::move(Start);
  return File;
}

InputFile::~InputFile() { ::close(Descriptor); }

llvm::Expected<size_t> InputFile::read(uint64_t Offset,
                                       std::span<uint8_t> Into) {
  if (Into.empty() || Offset > INT64_MAX - Into.size())
    return 0;
  size_t Done = 0;
  for (; Offset + Done < Start.size() && Done < Into.size(); ++Done)
    Into[Done] = Start[Offset + Done];
  while (Done < Into.size()) {
    uint8_t *At = Into.data() + Done;
    size_t Wanted = Into.size() - Done;
    bool Skipping = !Seekable && PipePosition < Offset;
    if (Skipping)
      Wanted = std::min<uint64_t>(Wanted, Offset - PipePosition);
    ssize_t Got = Seekable
                      ? ::pread(Descriptor, At, Wanted, off_t(Offset + Done))
                      : ::read(Descriptor, At, Wanted);
    if (Got < 0 && errno == EINTR)
      continue;
    if (Got < 0)
      return systemError(Name);
    if (Got == 0)
      break;
    PipePosition += Got;
    Done += Skipping ? 0 : Got;
  }
  return Done;
}

llvm::Error InputFile::spool() {
  auto Failure = [&](std::error_code Code) {
    return makeError(Name + ": cannot copy it to a temporary file (" +
                     Code.message() + "); name the file with -i instead");
  };
  int Copy = -1;
  llvm::SmallString<64> Path;
  if (std::error_code Code =
          llvm::sys::fs::createTemporaryFile("llperf", "data", Copy, Path))
    return Failure(Code);
  ::unlink(Path.c_str());
  InputFile Temporary(Name, Copy);

  llvm::raw_fd_ostream Out(Copy, /*shouldClose=*/false, /*unbuffered=*/true);
  std::vector<uint8_t> Buffer(1 << 20);
  for (std::span<const uint8_t> Piece = start(); !Piece.empty();) {
    Out.write(reinterpret_cast<const char *>(Piece.data()), Piece.size());
    if (std::error_code Code = Out.error()) {
      Out.clear_error();
      return Failure(Code);
    }
    llvm::Expected<size_t> Got = read(PipePosition, Buffer);
    if (!Got)
      return Got.takeError();
    Piece = {Buffer.data(), *Got};
  }
  std::swap(Descriptor, Temporary.Descriptor);
  Seekable = true;
  Size = PipePosition;
  return llvm::Error::success();
}

} // namespace llperf
