// Fitting names into cells and columns. All text here is terminal-safe.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace llperf {

/// The spaces before each column of a table.
constexpr size_t ColumnGap = 2;

/// The sum of its characters' widths.
size_t displayWidth(std::string_view Text);

/// The spaces that bring Text up to Width.
std::string padding(size_t Width, std::string_view Text);

/// As many whole characters as fit.
std::string_view cutToWidth(std::string_view Text, size_t Width);

/// The start of Text and an ellipsis, in at most Width together.
std::string cutShort(std::string_view Text, size_t Width);

/// Text with an ellipsis for the arguments nested more than Levels deep.
std::string keepTemplateLevels(std::string_view Text, size_t Levels);

/// Shortens a name that is too wide: first by its template arguments, the most
/// deeply nested first, then by its middle.
std::string elide(std::string_view Text, size_t Width);

/// Broken between words, or within one that is wider than a line.
std::vector<std::string> wrapped(std::string_view Text, size_t Width);

/// Narrows the widest columns, but none below Narrowest, until they and their
/// gaps fit in Room. False if they never do.
bool narrowColumns(std::span<size_t> Widths, size_t Room, size_t Narrowest);

/// Text with `.` for each Separator in it, as in perf.
std::string withoutSeparator(std::string_view Text, std::string_view Separator);

} // namespace llperf
