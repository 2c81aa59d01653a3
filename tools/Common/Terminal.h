// Writing to descriptors, and asking about terminals. All of it is safe in a
// signal handler.
#pragma once

#include <string_view>

namespace llperf {

/// False, with errno set, when a write fails.
bool writeAll(int Descriptor, std::string_view Bytes);
/// There is nowhere to report its failure.
void writeToStandardError(std::string_view Text);

unsigned terminalColumns(int Descriptor);
/// Zero if that is unknown.
unsigned terminalRows(int Descriptor);
/// Whether the shell has given this terminal to another job.
bool isInBackground(int Descriptor);

} // namespace llperf
