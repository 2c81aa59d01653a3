// Reads lines of text in bounded memory, however long they or their stream are.
#pragma once

#include "Support/Error.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace llperf {

constexpr size_t LongestLine = size_t{1} << 20;

/// Why a line, without its line end, cannot be understood. Null if it can.
const char *whyUnreadable(std::string_view Line);

/// Both parts keep their line ends.
struct LineBatch {
  /// More of the line that the last batch ended in.
  std::string_view Overflow;
  /// Whole lines, except that one past LongestLine may be cut short.
  std::string_view Lines;
};

enum class Batching : uint8_t {
  /// A file or a busy pipe comes in large batches, and a writer that waits for
  /// an answer is heard at once.
  AllThatWaits,
  /// Small enough to stay in the processor's cache.
  Small,
};

/// Ends with the input, or with Handle's first error. An error of reading gives
/// only its cause.
llvm::Error readLines(int Descriptor, Batching How,
                      llvm::function_ref<llvm::Error(LineBatch)> Handle);

} // namespace llperf
