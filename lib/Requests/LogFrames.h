// Recognises stack frames in the text of a log.
#ifndef LLPERF_REQUESTS_LOGFRAMES_H
#define LLPERF_REQUESTS_LOGFRAMES_H

#include "Requests/Request.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace llperf::requests {

struct LogFrame {
  bool FromKernel = false;
  /// Where the frame's text ends in its line.
  size_t End = 0;
  /// For the kernel, a module's bare name, or nothing.
  ModuleName Module;
  /// When not empty, Value counts from this symbol.
  std::string_view Symbol;
  uint64_t Value = 0;
  /// The kernel gives each symbol's size, which tells namesakes apart.
  uint64_t SymbolSize = 0;
  bool IsReturnAddress = false;
};

/// In the order in which they stand in the line.
std::vector<LogFrame> findLogFrames(std::string_view Line);

} // namespace llperf::requests

#endif
