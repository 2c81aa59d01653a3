#include "Support/Timings.h"

#include <algorithm>
#include <chrono>

namespace llperf {

static int64_t nowNanoseconds() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

Timings::Scope::Scope(Timings &Owner, const char *Name)
    : Owner(Owner), Name(Name), StartNanoseconds(nowNanoseconds()) {
  std::scoped_lock Guard(Owner.Lock);
  Owner.Running.push_back(this);
}

Timings::Scope::~Scope() {
  double Seconds =
      static_cast<double>(nowNanoseconds() - StartNanoseconds) / 1e9;
  std::scoped_lock Guard(Owner.Lock);
  std::erase(Owner.Running, this);
  auto Known = std::find_if(Owner.Passes.begin(), Owner.Passes.end(),
                            [&](const Pass &P) { return P.Name == Name; });
  if (Known == Owner.Passes.end())
    Owner.Passes.push_back({Name, Seconds});
  else
    Known->Seconds += Seconds;
}

std::vector<Timings::Pass> Timings::passes() const {
  std::scoped_lock Guard(Lock);
  return Passes;
}

std::optional<Timings::Progress> Timings::progress() const {
  std::scoped_lock Guard(Lock);
  if (Running.empty())
    return std::nullopt;
  const Scope &Last = *Running.back();
  return Progress{Last.Name, Last.Done, Last.Total};
}

} // namespace llperf
