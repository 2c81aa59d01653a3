#include "Common/Output.h"

#include "Common/Terminal.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {

/// The file that writing to Path would create. Its links must form no loop.
static std::string endOfLinks(std::filesystem::path Path) {
  for (std::error_code IsNoLink;;) {
    const auto Next = std::filesystem::read_symlink(Path, IsNoLink);
    if (IsNoLink)
      return Path;
    Path = Path.parent_path() / Next;
  }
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
  if (Exists ? ::access(Path.c_str(), W_OK) != 0 : errno != ENOENT)
    return Refuse();

  // LLVM's TempFile would take over the signals, even ignored ones, and would
  // close the file only after renaming it.
  llvm::SmallString<256> Real, Name;
  Target = Exists ? Path : endOfLinks(Path);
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

void Output::commit() {
  flush();
  // A network file system may report a full disk only on closing.
  if ((Written != 0 && ::close(Descriptor) != 0) ||
      (IsPending && std::rename(Temporary.c_str(), Target.c_str()) != 0))
    OnFailure(llvm::errnoAsErrorCode());
  else
    IsPending = false;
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
  if (!writeAll(Descriptor, {Bytes, Size}))
    OnFailure(llvm::errnoAsErrorCode());
}

} // namespace llperf
