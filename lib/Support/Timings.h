#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace llperf {

/// The passes of a run: the wall time of each, for --timings, and how far the
/// current one is, for the progress line. Safe on any thread.
class Timings {
public:
  struct Pass {
    std::string Name;
    double Seconds = 0;
  };

  struct Progress {
    const char *Name;
    uint64_t Done, Total;
  };

  /// Marks the named pass as running until it is destroyed.
  class Scope {
  public:
    Scope(Timings &Owner, const char *Name);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

    /// Says how far the pass is, in any unit. With a Total of zero, which means
    /// unknown, Done counts bytes. It costs two stores; call it once a batch:
    ///
    ///   Timings::Scope Timed(Run.Timers, "count");
    ///   while (readBatch())
    ///     Timed.setProgress(BytesRead, IsPipe ? 0 : FileSize);
    void setProgress(uint64_t NowDone, uint64_t NowTotal) {
      Done.store(NowDone, std::memory_order_relaxed);
      Total.store(NowTotal, std::memory_order_relaxed);
    }

  private:
    using Clock = std::chrono::steady_clock;
    friend Timings;
    Timings &Owner;
    const char *Name;
    Clock::time_point Start = Clock::now();
    std::atomic<uint64_t> Done = 0, Total = 0;
  };

  /// In the order in which they first ended.
  std::vector<Pass> passes() const;
  /// Of the running pass that began last. Nothing between passes.
  std::optional<Progress> progress() const;

private:
  mutable std::mutex Lock;
  std::vector<Pass> Passes;
  std::vector<const Scope *> Running;
};

} // namespace llperf
