// How a tool ends when it runs out of memory or cannot start a thread.
#pragma once

#include <functional>

namespace llperf {

/// End is called once, on the thread that failed. It must end the process, and
/// must neither allocate nor wait for a lock.
void handleExhaustion(std::function<void(const char *Cause)> End);

} // namespace llperf
