#include "Requests/LineReader.h"

#include <cerrno>
#include <cstring>
#include <poll.h>
#include <unistd.h>

namespace llperf::requests {

LineReader::LineReader(int Descriptor)
    : Descriptor(Descriptor),
      Buffer(std::make_unique_for_overwrite<char[]>(Capacity)) {}

bool LineReader::inputIsWaiting(int Milliseconds) const {
  pollfd Readable = {Descriptor, POLLIN, 0};
  return ::poll(&Readable, 1, Milliseconds) > 0;
}

llvm::Expected<LineReader::Batch> LineReader::read() {
  // A writer that sends this much at once is not waiting for an answer, and is
  // worth a moment to refill the pipe.
  constexpr ssize_t Burst = 4096;
  constexpr int Forever = -1;

  bool StartsMidLine = HandedOut > 0 && Buffer[HandedOut - 1] != '\n';
  Filled -= HandedOut;
  std::memmove(Buffer.get(), Buffer.get() + HandedOut, Filled);
  HandedOut = 0;

  while (!AtEnd && Filled < Capacity) {
    char *Free = Buffer.get() + Filled;
    ssize_t Count = ::read(Descriptor, Free, Capacity - Filled);
    if (Count < 0) {
      if (errno == EAGAIN)
        inputIsWaiting(Forever);
      else if (errno != EINTR)
        return makeError("cannot read the input: " +
                         llvm::errnoAsErrorCode().message());
      continue;
    }
    AtEnd = Count == 0;
    size_t LastEnd = std::string_view(Free, Count).rfind('\n');
    if (LastEnd != std::string_view::npos)
      HandedOut = Filled + LastEnd + 1;
    Filled += Count;
    if (HandedOut > 0 && !inputIsWaiting(Count >= Burst ? 1 : 0))
      break;
  }
  if (AtEnd || HandedOut == 0)
    HandedOut = Filled;
  return Batch{{Buffer.get(), HandedOut}, StartsMidLine};
}

} // namespace llperf::requests
