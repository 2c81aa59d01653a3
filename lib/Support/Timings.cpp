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
    : Owner(Owner), Name(Name), StartNanoseconds(nowNanoseconds()) {}

Timings::Scope::~Scope() {
  double Seconds =
      static_cast<double>(nowNanoseconds() - StartNanoseconds) / 1e9;
  std::scoped_lock Guard(Owner.Lock);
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

} // namespace llperf
