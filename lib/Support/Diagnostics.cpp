#include "Support/Diagnostics.h"

namespace llperf {

void Diagnostics::warn(const std::string &Message) {
  std::scoped_lock Guard(Lock);
  if (Seen.insert(Message).second)
    OnWarning(Message);
}

} // namespace llperf
