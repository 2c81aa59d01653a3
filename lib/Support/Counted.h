#pragma once

#include <cstdint>
#include <string>

namespace llperf {

/// Such as `1 line` or `2 lines`.
inline std::string counted(uint64_t Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

/// Such as `a.data`, or for three `a.data and 2 more`.
inline std::string firstOf(const std::string &First, uint64_t Count) {
  return Count > 1 ? First + " and " + std::to_string(Count - 1) + " more"
                   : First;
}

} // namespace llperf
