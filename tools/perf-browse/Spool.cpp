#include "Spool.h"

#include "Common/Terminal.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {

std::string rereadable(const std::string &Path, Tool &Self) {
  const bool IsStandardInput = Path == "-";
  const fs::file_type Type =
      fs::get_file_type(IsStandardInput ? "/dev/stdin" : Path);
  if (Type != fs::file_type::fifo_file && Type != fs::file_type::socket_file)
    return Path;
  const int Pipe = IsStandardInput
                       ? STDIN_FILENO
                       : Self.check(fs::openNativeFileForRead(Path));
  const auto Fail = [&](std::error_code Cause) {
    Self.fail("cannot keep what comes through the pipe in a temporary file: " +
              Cause.message() + "; set TMPDIR to a folder with room");
  };
  int Copy = -1;
  llvm::SmallString<128> Name;
  if (const std::error_code Cause =
          fs::createTemporaryFile("perf-browse", "", Copy, Name))
    Fail(Cause);
  ::unlink(Name.c_str());

  Timings::Scope Pass(Self.runtime().Timers, "read the pipe");
  setReadingPipedInput(true);
  std::vector<char> Buffer(size_t(1) << 20);
  for (uint64_t Done = 0;;) {
    const size_t Got = Self.check(fs::readNativeFile(Pipe, Buffer));
    if (Got == 0)
      break;
    if (!writeAll(Copy, {Buffer.data(), Got}))
      Fail(llvm::errnoAsErrorCode());
    Done += Got;
    Pass.setProgress(Done, 0);
  }
  setReadingPipedInput(false);
  if (!IsStandardInput)
    return "/dev/fd/" + std::to_string(Copy);
  ::lseek(Copy, 0, SEEK_SET);
  ::dup2(Copy, STDIN_FILENO);
  return Path;
}

} // namespace llperf
