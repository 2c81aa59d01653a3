#pragma once

#include "Common/HistOptions.h"

namespace llperf {

[[noreturn]] void showSummary(const HistOptions &Options, Session &Opened,
                              ProfileOptions &Input, Tool &Self);

} // namespace llperf
