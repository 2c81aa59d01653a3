// Inputs that were joined with `cat`, of which only the first can be read.
#ifndef LLPERF_PERFDATA_JOINEDINPUT_H
#define LLPERF_PERFDATA_JOINEDINPUT_H

#include "Support/ByteCursor.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace llperf {

/// Whether a recording starts here, or a saved profile, plain or in zstd.
inline bool startsAnotherInput(Bytes Data) {
  constexpr std::array<std::string_view, 5> Starts = {
      "PERFILE2", "2ELIFREP", "PERFFILE", R"({"type":"llperf-profile")",
      "\x28\xb5\x2f\xfd"};
  std::string_view Text = ByteCursor(Data, {}).rest();
  return std::ranges::any_of(
      Starts, [&](std::string_view Start) { return Text.starts_with(Start); });
}

inline std::string joinedClause(uint64_t Offset) {
  return "another recording or profile is joined on at offset " +
         std::to_string(Offset) + ", and is not read (give each with -i)";
}

} // namespace llperf

#endif
