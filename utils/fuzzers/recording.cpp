// perf.data.
#include "Views.h"

void llperf::fuzz(std::string_view Input) { viewRecording(Input); }
