#pragma once

#include "Browse/Browser.h"
#include "Common/Tool.h"

namespace llperf {

/// Fails unless there is a terminal that the browser can draw on.
llvm::Error checkTerminal();

/// Takes over the terminal until the user quits.
void browseOnTerminal(Browser &Shown, Tool &Self);

} // namespace llperf
