#pragma once

#include "Support/Timings.h"

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

namespace llperf {

/// Such as `count 40% (3 s)`.
std::string describeProgress(const Timings::Progress &Now,
                             std::chrono::milliseconds Busy);

/// Shows the running pass on standard error, once passes have run for a second.
class ProgressLine {
public:
  /// Call it only when standard error is a terminal.
  void start(const std::string &Program, const Timings &Passes);

  /// Erases the line, and keeps it away while the result lives.
  [[nodiscard]] std::unique_lock<std::mutex> hide();
  /// Erases the line for good.
  void end();

  /// These two wait for no lock, so a signal handler can call them. A line that
  /// is being drawn at that instant may survive.
  void erase();
  void abandon();

private:
  void draw(const std::string &Text);

  std::mutex Drawing;
  std::string Drawn;
  std::atomic<bool> IsShown = false, HasEnded = false;
  std::jthread Ticker;
};

} // namespace llperf
