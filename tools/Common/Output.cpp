#include "Common/Output.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {

struct Output::Replacement {
  fs::TempFile File;
  std::string Path;
};

Output::Output(FailureHandler OnFailure) : OnFailure(std::move(OnFailure)) {}

Output::~Output() {
  flush();
  discard();
}

llvm::Error Output::redirect(const std::string &Path) {
  auto Refuse = [&](const std::string &Cause) {
    return makeError("cannot write " + Path + ": " + Cause);
  };
  if (Path == "-" || Path == "/dev/stdout")
    return llvm::Error::success();

  struct stat Old = {};
  bool Exists = ::stat(Path.c_str(), &Old) == 0;
  if (Exists && !S_ISREG(Old.st_mode)) {
    // A device or a pipe cannot be replaced.
    Descriptor = ::open(Path.c_str(), O_WRONLY | O_CLOEXEC);
    if (Descriptor < 0)
      return Refuse(llvm::errnoAsErrorCode().message());
    return llvm::Error::success();
  }
  if (Exists && ::access(Path.c_str(), W_OK) != 0)
    return Refuse(llvm::errnoAsErrorCode().message());

  llvm::SmallString<256> Target;
  if (fs::real_path(Path, Target))
    Target = Path;
  llvm::StringRef Folder = Target.substr(0, Target.rfind('/') + 1);
  // TempFile would fill in a % in a folder's name too, so stop short of that.
  Folder = Folder.take_front(Folder.rfind('/', Folder.find('%')) + 1);
  auto File = fs::TempFile::create(Folder + ".llperf-%%%%%%%%.tmp");
  if (!File)
    return Refuse(llvm::toString(File.takeError()));
  Descriptor = File->FD;
  if (Exists)
    ::fchmod(Descriptor, Old.st_mode & ACCESSPERMS);
  Pending = std::make_unique<Replacement>(
      Replacement{std::move(*File), Target.str().str()});
  return llvm::Error::success();
}

void Output::commit() {
  flush();
  if (std::unique_ptr<Replacement> Done = std::move(Pending))
    if (llvm::Error Failure = Done->File.keep(Done->Path))
      OnFailure(llvm::errorToErrorCode(std::move(Failure)));
}

void Output::discard() {
  if (std::unique_ptr<Replacement> Dropped = std::move(Pending))
    llvm::consumeError(Dropped->File.discard());
}

bool Output::is_displayed() const { return ::isatty(Descriptor) != 0; }

unsigned Output::columns() const {
  if (!is_displayed())
    return 0;
  winsize Size = {};
  ::ioctl(Descriptor, TIOCGWINSZ, &Size);
  return Size.ws_col ? Size.ws_col : 80;
}

void Output::write_impl(const char *Bytes, size_t Size) {
  Written += Size;
  while (Size > 0) {
    ssize_t Count = ::write(Descriptor, Bytes, Size);
    if (Count >= 0) {
      Bytes += Count;
      Size -= Count;
    } else if (errno == EAGAIN) {
      pollfd Writable = {Descriptor, POLLOUT, 0};
      ::poll(&Writable, 1, -1);
    } else if (errno != EINTR) {
      OnFailure(llvm::errnoAsErrorCode());
      return;
    }
  }
}

} // namespace llperf
