#pragma once

#include "Object/EhFrame.h"
#include "Unwind/FrameRule.h"

namespace llperf {

/// Runs the entry's instructions as far as Where. Gives nothing, and warns, if
/// they are damaged. The rule points into the entry's bytes.
std::optional<FrameRule> runCallFrameProgram(const FrameDescription &Entry,
                                             LinkAddress Where,
                                             const Architecture &Machine);

} // namespace llperf
