#pragma once

#include "Common/Tool.h"

namespace llperf {

/// As perf-browse's first argument, makes it take perf-annotate's options.
constexpr const char *AsAnnotate = "--as-annotate";

/// For --tui: becomes the perf-browse that is beside this program, with the
/// same arguments after First, if that is given.
[[noreturn]] void startBrowser(Tool &Self, int Argc, char **Argv,
                               const char *First = nullptr);

} // namespace llperf
