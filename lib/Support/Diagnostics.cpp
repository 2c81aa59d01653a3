#include "Support/Diagnostics.h"

#include "Support/JsonWriter.h"

namespace llperf {

void Diagnostics::warn(const Diagnostic &Warning) {
  const std::scoped_lock Guard(Lock);
  if (Seen.insert(Warning.Text).second)
    OnWarning(InOrder.emplace_back(Warning));
}

std::vector<Diagnostic> Diagnostics::all() const {
  const std::scoped_lock Guard(Lock);
  return InOrder;
}

void Diagnostics::writeTo(JsonWriter &Json) const {
  Json.key("warnings").objectLines(2, all(), [&](const Diagnostic &Warning) {
    Json.member("kind", Warning.Kind).member("share", Warning.Share);
    Json.member("text", Warning.Text);
  });
}

} // namespace llperf
