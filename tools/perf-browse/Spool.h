#pragma once

#include "Common/Tool.h"

namespace llperf {

/// A path at which the input can be read any number of times: its own, unless
/// it is a pipe. What comes through one is kept in a temporary file with no
/// name. Ends the process on an error.
std::string rereadable(const std::string &Path, Tool &Self);

} // namespace llperf
