#pragma once

#include <atomic>
#include <string>
#include <sys/types.h>

namespace llperf {

/// $PAGER, or else `less -FRX`, reading from a pipe.
class Pager {
public:
  /// The descriptor to write to, or -1 if there is no pager to run.
  int start();
  bool isRunning() const { return Child != 0; }
  /// Closes the pipe, and waits until the reader leaves the pager. The shell
  /// would else take the terminal from it. Safe in a signal handler.
  void finish();

private:
  std::atomic<pid_t> Child = 0;
  int Pipe = -1;
};

} // namespace llperf
