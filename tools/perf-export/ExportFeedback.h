// --format=llvm-sample, bolt and symbol-order
#pragma once

#include "Common/ProfileOptions.h"
#include "Feedback/Feedback.h"

namespace llperf {

void exportFeedback(FeedbackFormat Format, Session &Opened,
                    ProfileOptions &Input, Tool &Self);

} // namespace llperf
