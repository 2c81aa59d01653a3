#include "Support/Lines.h"

#include "Support/Text.h"

#include <cerrno>
#include <cstring>
#include <memory>
#include <poll.h>
#include <unistd.h>

namespace llperf {

const char *whyUnreadable(std::string_view Line) {
  if (Line.size() > LongestLine)
    return "a line is longer than the limit of 1 MiB";
  if (Line.find('\0') != std::string_view::npos)
    return "it has zero bytes, as UTF-16 and compressed files do; save it as "
           "UTF-8 text";
  if (Line.find('\r') != std::string_view::npos)
    return "lines must end in LF or CRLF, not in CR alone";
  return nullptr;
}

namespace {

class LineBuffer {
public:
  LineBuffer(int Descriptor, Batching How) : Descriptor(Descriptor), How(How) {}

  /// Valid until the next call, and empty at the end.
  llvm::Expected<std::string_view> next();

private:
  static constexpr size_t Capacity = 2 * LongestLine;

  bool inputIsWaiting(int Milliseconds) const {
    pollfd Readable = {Descriptor, POLLIN, 0};
    return ::poll(&Readable, 1, Milliseconds) > 0;
  }

  int Descriptor;
  Batching How;
  std::unique_ptr<char[]> Buffer =
      std::make_unique_for_overwrite<char[]>(Capacity);
  size_t Filled = 0;
  size_t HandedOut = 0;
  bool AtEnd = false;
};

} // namespace

llvm::Expected<std::string_view> LineBuffer::next() {
  // A writer that sends this much at once is not waiting for an answer, and is
  // worth a moment to refill the pipe.
  constexpr ssize_t Burst = 4096;
  constexpr int Forever = -1;
  const size_t MostAtOnce = How == Batching::Small ? 64 << 10 : Capacity;

  Filled -= HandedOut;
  std::memmove(Buffer.get(), Buffer.get() + HandedOut, Filled);
  HandedOut = 0;

  while (!AtEnd && Filled < Capacity) {
    char *Free = Buffer.get() + Filled;
    ssize_t Count =
        ::read(Descriptor, Free, std::min(MostAtOnce, Capacity - Filled));
    if (Count < 0) {
      if (errno == EAGAIN)
        inputIsWaiting(Forever);
      else if (errno != EINTR)
        return llvm::errorCodeToError(llvm::errnoAsErrorCode());
      continue;
    }
    AtEnd = Count == 0;
    size_t LastEnd = std::string_view(Free, Count).rfind('\n');
    if (LastEnd != std::string_view::npos)
      HandedOut = Filled + LastEnd + 1;
    Filled += Count;
    if (HandedOut > 0 &&
        (How == Batching::Small || !inputIsWaiting(Count >= Burst ? 1 : 0)))
      break;
  }
  if (AtEnd || HandedOut == 0)
    HandedOut = Filled;
  return std::string_view(Buffer.get(), HandedOut);
}

llvm::Error readLines(int Descriptor, Batching How,
                      llvm::function_ref<llvm::Error(LineBatch)> Handle) {
  LineBuffer Input(Descriptor, How);
  for (bool IsMidLine = false;;) {
    llvm::Expected<std::string_view> Text = Input.next();
    if (!Text || Text->empty())
      return Text.takeError();
    std::string_view Lines = *Text;
    if (IsMidLine)
      takeLine(Lines);
    IsMidLine = !Text->ends_with('\n');
    if (llvm::Error Failure =
            Handle({Text->substr(0, Text->size() - Lines.size()), Lines}))
      return Failure;
  }
}

} // namespace llperf
