#pragma once

#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace llperf {

/// Holds what parallel work finds until it has joined, so that the order does
/// not depend on the threads. Safe on any thread.
class PendingWarnings {
public:
  void add(std::string Message) {
    std::scoped_lock Guard(Lock);
    if (auto [Added, IsNew] = Seen.insert(std::move(Message)); IsNew)
      Untaken.insert(*Added);
  }

  /// Those that are new since the last call, sorted.
  std::vector<std::string> take() {
    std::scoped_lock Guard(Lock);
    const std::set<std::string> Taken = std::exchange(Untaken, {});
    return {Taken.begin(), Taken.end()};
  }

private:
  std::mutex Lock;
  std::set<std::string> Seen, Untaken;
};

} // namespace llperf
