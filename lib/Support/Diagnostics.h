#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace llperf {

/// Hands each distinct warning to its owner, once. Safe on any thread, but
/// parallel passes should warn after they join, so that the order is fixed.
class Diagnostics {
public:
  using Handler = std::function<void(const std::string &)>;

  explicit Diagnostics(Handler OnWarning) : OnWarning(std::move(OnWarning)) {}

  void warn(const std::string &Message) {
    std::scoped_lock Guard(Lock);
    if (Seen.insert(Message).second)
      OnWarning(Message);
  }

private:
  Handler OnWarning;
  std::mutex Lock;
  std::set<std::string> Seen;
};

} // namespace llperf
