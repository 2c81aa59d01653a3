// Dates in UTC, as microseconds since 1970.
#pragma once

#include "Support/Error.h"

#include <cstdint>
#include <string>

namespace llperf::fleet {

/// `2026-12-01 10:30:00.000000`, which both engines read.
std::string timestampText(int64_t Date);
/// `2026-12-01`
inline std::string dayText(int64_t Date) {
  return timestampText(Date).substr(0, 10);
}

/// A date, with a time and an offset from UTC or without; or a span before Now,
/// such as `2h`.
llvm::Expected<int64_t> parseDate(llvm::StringRef Text, int64_t Now);

} // namespace llperf::fleet
