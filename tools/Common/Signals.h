// How a tool ends when a signal comes. docs/limits.md says what users see.
#pragma once

#include <string>

namespace llperf {

/// Its functions run in a signal handler, on any thread.
class SignalListener {
public:
  /// The process is about to die by a signal.
  virtual void onFatalSignal() = 0;
  /// The first Ctrl-C came while a recording was read from standard input's
  /// pipe. The process goes on, since the writer got it too and will finish.
  virtual void onInputInterrupted() = 0;
  /// Part of a mapped file is gone. It must end the process. The fault comes
  /// from the thread's own read, never from inside malloc, so it may allocate.
  virtual void onFileCutShort(const std::string &Path) = 0;

protected:
  ~SignalListener() = default;
};

/// Also makes a closed pipe and a file-size limit fail the write that meets
/// them. A signal that is ignored, as under nohup, stays so.
void handleSignals(SignalListener &Listener);

/// While it is true, the first Ctrl-C goes to onInputInterrupted.
void setReadingPipedInput(bool IsReading);

} // namespace llperf
