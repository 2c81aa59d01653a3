#ifndef LLPERF_UNWIND_FRAMEPROGRAM_H
#define LLPERF_UNWIND_FRAMEPROGRAM_H

#include "Object/EhFrame.h"
#include "Unwind/FrameRule.h"

#include <optional>

namespace llperf {

/// Runs an entry's call-frame instructions as far as Where. Gives nothing, and
/// warns, if they are damaged. The rule points into the entry's bytes.
std::optional<FrameRule> runFrameProgram(const FrameDescription &Entry,
                                         LinkAddress Where,
                                         const Architecture &Machine);

} // namespace llperf

#endif
