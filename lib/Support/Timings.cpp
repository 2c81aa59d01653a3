#include "Support/Timings.h"

#include <algorithm>

namespace llperf {

Timings::Scope::Scope(Timings &Owner, const char *Name)
    : Owner(Owner), Name(Name) {
  std::scoped_lock Guard(Owner.Lock);
  Owner.Running.push_back(this);
}

Timings::Scope::~Scope() {
  double Seconds = std::chrono::duration<double>(Clock::now() - Start).count();
  std::scoped_lock Guard(Owner.Lock);
  std::erase(Owner.Running, this);
  auto Known =
      std::ranges::find(Owner.Passes, std::string_view(Name), &Pass::Name);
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
