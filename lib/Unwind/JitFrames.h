#pragma once

#include "Object/JitCode.h"
#include "Unwind/FrameRule.h"

namespace llperf {

/// The rule at an address in JIT code, if its jitdump gave rules. It lives no
/// longer than the dump.
std::optional<FrameRule> jitFrameRule(const JitFunction &Function,
                                      RuntimeAddress Where,
                                      const Architecture &Machine);

} // namespace llperf
