#include "Common/Output.h"

#include "Common/Terminal.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {

bool startsAsRecording(const std::string &Path) {
  const auto Start = llvm::MemoryBuffer::getFileSlice(Path, 8, 0);
  return Start && ((*Start)->getBuffer() == "PERFILE2" ||
                   (*Start)->getBuffer() == "2ELIFREP");
}

/// Whether it is an entry of some /proc/PID/fd, which stands for an open file.
static bool isDescriptor(const std::filesystem::path &Link) {
  std::error_code Failure;
  const std::string Folder =
      std::filesystem::canonical(Link.parent_path() / ".", Failure);
  return Folder.starts_with("/proc/") && Folder.ends_with("/fd");
}

/// The file that writing to Path would create, or the descriptor on the way to
/// it. Its links must form no loop.
static std::filesystem::path endOfLinks(std::filesystem::path Path) {
  for (std::error_code IsNoLink;;) {
    const auto Next = std::filesystem::read_symlink(Path, IsNoLink);
    if (IsNoLink || isDescriptor(Path))
      return Path;
    Path = Path.parent_path() / Next;
  }
}

static bool isOpenOn(int Descriptor, const struct stat &File) {
  struct stat Open = {};
  return ::fstat(Descriptor, &Open) == 0 && Open.st_dev == File.st_dev &&
         Open.st_ino == File.st_ino;
}

/// A descriptor that adds to a file which the shell has opened, such as a log.
/// Replacing that would lose what else is written there.
static std::optional<int> shareOpenFile(const std::string &Path,
                                        const struct stat &File) {
  const std::filesystem::path End = endOfLinks(Path);
  int Named = -1;
  if (isDescriptor(End))
    llvm::to_integer(End.filename().string(), Named, 10);
  for (const int Own : {Named, STDOUT_FILENO, STDERR_FILENO})
    if (isOpenOn(Own, File))
      return ::fcntl(Own, F_DUPFD_CLOEXEC, 0);
  if (Named < 0)
    return std::nullopt;
  return ::open(Path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

Output::Output(std::function<void()> BeforeShown, FailureHandler OnFailure)
    : BeforeShown(std::move(BeforeShown)), OnFailure(std::move(OnFailure)) {}

Output::~Output() {
  flush();
  discard();
}

llvm::Error Output::redirect(const std::string &Path) {
  auto Refuse = [&] {
    return makeError("cannot write " + Path + ": " +
                     llvm::errnoAsErrorCode().message());
  };
  if (Path == "-" || Path == "/dev/stdout")
    return llvm::Error::success();

  struct stat Old = {};
  bool Exists = ::stat(Path.c_str(), &Old) == 0;
  if (Exists && !S_ISREG(Old.st_mode)) {
    // A device or a pipe cannot be replaced.
    Descriptor = ::open(Path.c_str(), O_WRONLY | O_CLOEXEC);
    if (Descriptor < 0)
      return Refuse();
    return llvm::Error::success();
  }
  if (const auto Shared = Exists ? shareOpenFile(Path, Old) : std::nullopt) {
    Descriptor = *Shared;
    return Descriptor < 0 ? Refuse() : llvm::Error::success();
  }
  if (Exists ? ::access(Path.c_str(), W_OK) != 0 : errno != ENOENT)
    return Refuse();

  // LLVM's TempFile would take over the signals, even ignored ones, and would
  // close the file only after renaming it.
  llvm::SmallString<256> Real, Name;
  Target = Exists ? Path : endOfLinks(Path).string();
  if (!fs::real_path(Path, Real))
    Target = Real.str();
  fs::createUniquePath(".llperf-%%%%%%%%%%%%.tmp", Name,
                       /*MakeAbsolute=*/false);
  Temporary = Target.substr(0, Target.rfind('/') + 1) + Name.c_str();
  IsPending = true;
  Descriptor = ::open(Temporary.c_str(),
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (Descriptor < 0)
    return Refuse();
  if (Exists)
    ::fchmod(Descriptor, Old.st_mode & ACCESSPERMS);
  return llvm::Error::success();
}

bool Output::replaces(const std::string &Path) const {
  return IsPending && fs::equivalent(Path, Target);
}

void Output::commit() {
  flush();
  RowsLeft = 0;
  if (!writeAll(Descriptor, std::exchange(Held, {})))
    OnFailure(llvm::errnoAsErrorCode());
  Paging.finish();
  // A network file system may report a full disk only on closing.
  if ((Written != 0 && ::close(Descriptor) != 0) ||
      (IsPending && std::rename(Temporary.c_str(), Target.c_str()) != 0))
    OnFailure(llvm::errnoAsErrorCode());
  else
    IsPending = false;
}

void Output::pageIfLong() {
  if (Descriptor == STDOUT_FILENO && is_displayed() &&
      !isInBackground(Descriptor))
    RowsLeft = terminalRows(Descriptor);
}

void Output::endPaging() {
  if (std::exchange(RowsLeft, 0) != 0)
    writeAll(Descriptor, Held);
  Paging.finish();
}

void Output::discard() const {
  if (IsPending)
    ::unlink(Temporary.c_str());
}

bool Output::is_displayed() const { return ::isatty(Descriptor) != 0; }

unsigned Output::columns() const {
  return is_displayed() ? terminalColumns(Descriptor) : 0;
}

void Output::write_impl(const char *Bytes, size_t Size) {
  struct stat Status = {};
  if (Written == 0 && ::fstat(Descriptor, &Status) == 0 &&
      !S_ISREG(Status.st_mode))
    BeforeShown();
  Written += Size;
  std::string_view Text(Bytes, Size);
  std::string Start;
  if (RowsLeft != 0) {
    Held += Text;
    RowsLeft -= std::min<size_t>(RowsLeft, std::ranges::count(Text, '\n'));
    if (RowsLeft != 0)
      return;
    PagerPipe = Paging.start();
    Text = Start = std::exchange(Held, {});
  }
  if (!writeAll(PagerPipe < 0 ? Descriptor : PagerPipe, Text))
    OnFailure(llvm::errnoAsErrorCode());
}

} // namespace llperf
