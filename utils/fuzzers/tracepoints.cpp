// perf.data with tracepoint formats. It is a target of its own because each run
// starts processes, which would starve the other inputs. libtraceevent's faults
// in those leave files in `faults`, but do not end the run.
#include "Views.h"

void llperf::fuzz(std::string_view Input) { viewRecording(Input); }
