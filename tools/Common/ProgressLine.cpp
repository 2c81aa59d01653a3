#include "Common/ProgressLine.h"

#include "Common/Terminal.h"

#include <algorithm>
#include <chrono>
#include <unistd.h>

namespace llperf {

constexpr std::chrono::milliseconds Tick(200);
constexpr std::chrono::seconds Delay(1);

std::string describeProgress(const Timings::Progress &Now,
                             std::chrono::milliseconds Busy) {
  std::string Text = Now.Name;
  if (Now.Total != 0) {
    double Share = double(std::min(Now.Done, Now.Total)) / double(Now.Total);
    Text += " " + std::to_string(int(100 * Share)) + "%";
  } else if (uint64_t Mebibytes = Now.Done >> 20) {
    Text += " " + std::to_string(Mebibytes) + " MiB";
  } else if (uint64_t Kibibytes = Now.Done >> 10) {
    Text += " " + std::to_string(Kibibytes) + " KiB";
  }
  return Text + " (" + std::to_string(Busy / std::chrono::seconds(1)) + " s)";
}

void ProgressLine::start(const std::string &Program, const Timings &Passes) {
  Ticker = std::jthread([this, Program, &Passes](const std::stop_token &Stop) {
    // Time between passes, such as waiting for typed input, does not count.
    std::chrono::milliseconds Busy(0);
    while (!HasEnded && !Stop.stop_requested()) {
      std::this_thread::sleep_for(Tick);
      std::optional<Timings::Progress> Now = Passes.progress();
      if (Now)
        Busy += Tick;
      std::scoped_lock Guard(Drawing);
      if (isInBackground(STDERR_FILENO))
        IsShown = false;
      else if (Now && Busy >= Delay)
        draw(Program + ": " + describeProgress(*Now, Busy));
      else
        erase();
    }
  });
}

void ProgressLine::draw(const std::string &Text) {
  if (HasEnded || (IsShown && Text == Drawn))
    return;
  Drawn = Text;
  IsShown = true;
  // A line that wraps could not be erased.
  writeToStandardError(
      "\r" + Text.substr(0, terminalColumns(STDERR_FILENO) - 1) + "\033[K");
}

void ProgressLine::erase() {
  if (IsShown.exchange(false))
    writeToStandardError("\r\033[K");
}

void ProgressLine::abandon() {
  HasEnded = true;
  erase();
}

std::unique_lock<std::mutex> ProgressLine::hide() {
  std::unique_lock Guard(Drawing);
  erase();
  return Guard;
}

void ProgressLine::end() {
  std::scoped_lock Guard(Drawing);
  abandon();
}

} // namespace llperf
