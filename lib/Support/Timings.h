#ifndef LLPERF_SUPPORT_TIMINGS_H
#define LLPERF_SUPPORT_TIMINGS_H

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace llperf {

/// Wall time by pass, for --timings. Safe on any thread.
class Timings {
public:
  struct Pass {
    std::string Name;
    double Seconds = 0;
  };

  /// Adds the time until it is destroyed to the named pass.
  class Scope {
  public:
    Scope(Timings &Owner, const char *Name);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    Timings &Owner;
    const char *Name;
    int64_t StartNanoseconds;
  };

  /// In the order in which they first ended.
  std::vector<Pass> passes() const;

private:
  mutable std::mutex Lock;
  std::vector<Pass> Passes;
};

} // namespace llperf

#endif
