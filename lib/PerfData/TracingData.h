#pragma once

#include "Support/ByteCursor.h"

#include <string>
#include <vector>

namespace llperf {

/// What perf copies from tracefs into a recording of tracepoints.
struct TracingData {
  ByteOrder Order;
  /// Of the kernel's `long`.
  uint8_t LongSize = 8;
  /// The text of each event's `format` file.
  std::vector<std::string> Formats;
  /// The kernel's constant strings by address, as in `printk_formats`.
  std::string Constants;

  /// Returns false if it is damaged, and keeps the formats before the damage.
  bool parse(Bytes Data);
};

} // namespace llperf
