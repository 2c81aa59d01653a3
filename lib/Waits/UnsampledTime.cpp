#include "Waits/UnsampledTime.h"

namespace llperf {

void UnsampledTime::hold(const Span &Ran, uint64_t Interval, uint64_t Most,
                         const SpanSink &Emit) {
  Held.push_back(Ran);
  Length += Ran.length();
  if (Length <= Most)
    return;
  auto Next = Held.begin();
  for (uint64_t Excess = std::exchange(Length, Interval) - Interval;
       Excess != 0;) {
    Span Early = *Next;
    Early.End = Early.Start + std::min(Excess, Next->length());
    Early.Latency = Next->latencyOf(Early.length());
    Emit(Early);
    Excess -= Early.length();
    Next->Start = Early.End;
    Next->Latency -= Early.Latency;
    Next += Next->length() == 0;
  }
  Held.erase(Held.begin(), Next);
}

void UnsampledTime::sample(StackNumber Stack, const SpanSink &Emit) {
  for (Span &Ran : Held) {
    Ran.What.Stack = Stack;
    Emit(Ran);
  }
  Held.clear();
  Length = 0;
  LastSample = Stack;
}

void UnsampledTime::end(uint64_t Interval, const SpanSink &Emit) {
  sample(Length <= Interval ? LastSample : StackNumber(), Emit);
  *this = {};
}

} // namespace llperf
