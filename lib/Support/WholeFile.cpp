#include "Support/WholeFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {

static std::error_code writeAndClose(int Descriptor, std::string_view Bytes) {
  llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << Bytes;
  Out.flush();
  // Otherwise a crash of the machine could leave the name on an empty file.
  const std::error_code Unsynced =
      ::fsync(Descriptor) == 0 ? std::error_code() : llvm::errnoAsErrorCode();
  Out.close();
  const std::error_code Failure = Out.has_error() ? Out.error() : Unsynced;
  Out.clear_error();
  return Failure;
}

// LLVM's TempFile would take over the process's signals.
llvm::Error writeWholeFile(const std::string &Path, std::string_view Bytes) {
  const std::string Folder = Path.substr(0, Path.rfind('/') + 1);
  llvm::SmallString<64> Name;
  fs::createUniquePath(".llperf-%%%%%%%%%%%%%%%%.tmp", Name,
                       /*MakeAbsolute=*/false);
  const std::string Temporary = Folder + Name.c_str();
  int Descriptor = -1;
  std::error_code Failure = fs::create_directories(
      Folder + ".", /*IgnoreExisting=*/true, fs::all_all);
  if (!Failure)
    Failure = fs::openFileForWrite(Temporary, Descriptor, fs::CD_CreateNew);
  if (!Failure)
    Failure = writeAndClose(Descriptor, Bytes);
  if (!Failure)
    Failure = fs::rename(Temporary, Path);
  if (!Failure)
    return llvm::Error::success();
  if (Descriptor >= 0)
    ::unlink(Temporary.c_str());
  return makeError("cannot write " + Path + ": " + Failure.message());
}

} // namespace llperf
