#include "Fleet/Dates.h"

#include "absl/time/time.h"

#include <array>

namespace llperf::fleet {

/// The end of the year 9999, after which dates no longer sort as text.
static constexpr int64_t LatestDate = 253'402'300'799'999'999;

std::string timestampText(int64_t Date) {
  return absl::FormatTime(
      "%Y-%m-%d %H:%M:%E6S",
      absl::FromUnixMicros(std::clamp<int64_t>(Date, 0, LatestDate)),
      absl::UTCTimeZone());
}

llvm::Expected<int64_t> parseDate(llvm::StringRef Text, int64_t Now) {
  constexpr std::array<std::pair<const char *, int64_t>, 5> Units = {
      {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}}};
  Text = Text.trim();
  // `1M` may mean a month, so it is no age.
  for (const auto &[Suffix, Seconds] : Units)
    if (uint16_t Count = 0; Text.ends_with_insensitive(Suffix) &&
                            !Text.ends_with("M") &&
                            !Text.drop_back().rtrim().getAsInteger(10, Count))
      return Now - (Count * Seconds * 1'000'000);
  // A space in a format matches any number of them.
  const std::string Given = Text.upper();
  for (const char *Time :
       {"", " %H:%M", " %H:%M:%E*S", "T%H:%M", "T%H:%M:%E*S"})
    for (const char *Zone : {"", " %Ez", " UTC"})
      if (absl::Time Parsed;
          Given.size() >= 8 && Given[4] == '-' &&
          absl::ParseTime(std::string("%Y-%m-%d") + Time + Zone, Given, &Parsed,
                          nullptr))
        return absl::ToUnixMicros(Parsed);
  return makeError("'" + Text +
                   "' is not a time such as 2026-12-01, "
                   "2026-12-01T14:30, 2026-12-01T14:30:00+01:00, or an age "
                   "such as 30m, 2h or 7d");
}

} // namespace llperf::fleet
