#pragma once

#include "Browse/Browser.h"
#include "Common/Tool.h"

namespace llperf {

/// Gives the browser the keys of a script, and prints its last screen. The
/// words of a script are in docs/perf-browse.md.
void replay(const std::string &Script, Browser &Shown, Tool &Self);

} // namespace llperf
