// Names come from recordings and binaries and can hold any bytes. These keep
// them as text in each kind of output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace llperf {

/// Text with control characters (tabs and line ends too) and bytes that are
/// not UTF-8 written as `\xNN`.
std::string terminalSafe(std::string_view Text);
void appendTerminalSafe(std::string &Out, std::string_view Text);

/// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view Text);
void appendJsonString(std::string &Out, std::string_view Text);

/// A terminal-safe CSV cell, quoted where needed, with `'` before text that a
/// spreadsheet would run as a formula. Not for numbers, which may be negative.
std::string csvCell(std::string_view Text);

/// Text without the byte-order mark that some editors put first.
std::string_view withoutByteOrderMark(std::string_view Text);

/// Removes the first line from Text, and returns it without its LF or CRLF.
std::string_view takeLine(std::string_view &Text);

/// The lines of a file that are not blank, without spaces around them.
std::vector<std::string_view> contentLines(std::string_view Text);

} // namespace llperf
