#pragma once

#include <cstdint>
#include <string>

namespace llperf {

/// A perf_mem_data_src, in perf's words. Each part is `N/A` where the hardware
/// did not say.
struct DataSource {
  uint64_t Bits = 0;

  std::string operation() const;
  /// Such as `L2 hit` or `Remote RAM (1 hop) hit`.
  std::string level() const;
  std::string snoop() const;
  std::string tlb() const;
  std::string locked() const;
  /// What a load had to wait for.
  std::string blocked() const;
};

} // namespace llperf
