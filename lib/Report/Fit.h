// Fitting names into cells and columns. All text here is terminal-safe.
#ifndef LLPERF_REPORT_FIT_H
#define LLPERF_REPORT_FIT_H

#include <cstddef>
#include <string>
#include <string_view>

namespace llperf {

size_t displayWidth(std::string_view Text);

/// As many whole characters as fit.
std::string_view cutToWidth(std::string_view Text, size_t Width);

/// Text with an ellipsis for the arguments nested more than Levels deep.
std::string keepTemplateLevels(std::string_view Text, size_t Levels);

/// Shortens a name that is too wide: first by its template arguments, the most
/// deeply nested first, then by its middle.
std::string elide(std::string_view Text, size_t Width);

/// Text with `.` for each Separator in it, as in perf.
std::string withoutSeparator(std::string_view Text, std::string_view Separator);

} // namespace llperf

#endif
