#include "Support/Lines.h"

#include "Support/Text.h"

#include <cerrno>
#include <cstring>
#include <memory>
#include <poll.h>
#include <unistd.h>
#include <utility>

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

static bool inputIsWaiting(int Descriptor, int Milliseconds) {
  pollfd Readable = {Descriptor, POLLIN, 0};
  return ::poll(&Readable, 1, Milliseconds) > 0;
}

llvm::Error readLines(int Descriptor, Batching How,
                      llvm::function_ref<llvm::Error(LineBatch)> Handle) {
  constexpr size_t Capacity = 2 * LongestLine;
  // A writer that sends this much at once is not waiting for an answer, and is
  // worth a moment to refill the pipe.
  constexpr ssize_t Burst = 4096;
  constexpr int Forever = -1;
  const size_t MostAtOnce = How == Batching::Small ? 64 << 10 : Capacity;

  const auto Buffer = std::make_unique_for_overwrite<char[]>(Capacity);
  // How much of the buffer is filled, and how much of that is whole lines.
  size_t Filled = 0, Whole = 0;
  for (bool AtEnd = false, IsMidLine = false; !AtEnd;) {
    char *Free = Buffer.get() + Filled;
    ssize_t Count =
        ::read(Descriptor, Free, std::min(MostAtOnce, Capacity - Filled));
    if (Count < 0) {
      if (errno == EAGAIN)
        inputIsWaiting(Descriptor, Forever);
      else if (errno != EINTR)
        return llvm::errorCodeToError(llvm::errnoAsErrorCode());
      continue;
    }
    AtEnd = Count == 0;
    size_t LastEnd = std::string_view(Free, Count).rfind('\n');
    if (LastEnd != std::string_view::npos)
      Whole = Filled + LastEnd + 1;
    Filled += Count;
    bool IsDue =
        AtEnd || Filled == Capacity ||
        (Whole > 0 && (How == Batching::Small ||
                       !inputIsWaiting(Descriptor, Count >= Burst ? 1 : 0)));
    if (!IsDue || Filled == 0)
      continue;

    const std::string_view Text(Buffer.get(),
                                AtEnd || Whole == 0 ? Filled : Whole);
    std::string_view Lines = Text;
    if (std::exchange(IsMidLine, !Text.ends_with('\n')))
      takeLine(Lines);
    if (llvm::Error Failure =
            Handle({Text.substr(0, Text.size() - Lines.size()), Lines}))
      return Failure;
    Filled -= Text.size();
    Whole = 0;
    std::memmove(Buffer.get(), Buffer.get() + Text.size(), Filled);
  }
  return llvm::Error::success();
}

} // namespace llperf
