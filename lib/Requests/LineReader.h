#ifndef LLPERF_REQUESTS_LINEREADER_H
#define LLPERF_REQUESTS_LINEREADER_H

#include "Support/Error.h"

#include <cstddef>
#include <memory>
#include <string_view>

namespace llperf::requests {

/// Reads as many whole lines as are waiting, so that a file or a busy pipe is
/// answered in large batches and a caller that waits is answered at once.
class LineReader {
public:
  /// The most that one batch holds. A longer line comes in pieces.
  static constexpr size_t Capacity = size_t{2} << 20;

  struct Batch {
    /// With its line ends, and valid until the next read. Empty at the end.
    std::string_view Text;
    /// Whether it starts inside a line that was too long.
    bool StartsMidLine = false;
  };

  explicit LineReader(int Descriptor);

  llvm::Expected<Batch> read();

private:
  bool inputIsWaiting(int Milliseconds) const;

  int Descriptor;
  std::unique_ptr<char[]> Buffer;
  size_t Filled = 0;
  size_t HandedOut = 0;
  bool AtEnd = false;
};

} // namespace llperf::requests

#endif
