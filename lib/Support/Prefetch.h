#pragma once

namespace llperf {

/// GCC drops a call to a function that does nothing but __builtin_prefetch.
inline void prefetch(const void *Address) {
  __builtin_prefetch(Address);
  asm volatile("");
}

} // namespace llperf
