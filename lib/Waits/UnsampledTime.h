#pragma once

#include "Waits/Span.h"

#include <functional>

namespace llperf {

using SpanSink = std::function<void(const Span &)>;

/// One thread's running time that waits for a sample to give it a stack.
class UnsampledTime {
public:
  /// Timers are late, and each CPU has its own, so a sample may stand for up to
  /// Most. If the time grows past that, all but one Interval of it was not
  /// sampled, and gets no stack.
  void hold(const Span &Ran, uint64_t Interval, uint64_t Most,
            const SpanSink &Emit);
  void sample(StackNumber Stack, const SpanSink &Emit);
  /// No sample follows, so the last one stands for one Interval after it too.
  void end(uint64_t Interval, const SpanSink &Emit);

private:
  std::vector<Span> Held;
  uint64_t Length = 0;
  StackNumber LastSample;
};

} // namespace llperf
