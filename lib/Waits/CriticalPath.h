// The critical path of a thread: its own life, with each wait replaced by what
// its waker was doing meanwhile, and that thread's waits likewise.
//
// A waker was running when it ended a wait, so each of its own waits that is
// followed lies before that moment, and is followed only once. The walk is
// therefore linear. It can start only when the recording has ended, so until
// then two words are kept for each span.
#pragma once

#include "Waits/TimeSheet.h"

namespace llperf {

class CriticalPath {
public:
  /// Longer chains of wakers keep their first steps and their last.
  static constexpr unsigned MostLinks = 16;

  void add(const Span &Spent);
  /// Charges each moment of Root's life once.
  void walk(const Table<Life> &Lives, LifeId Root, TimeSheet &Into);
  const PathLink &link(LinkId Which) const { return Links[Which.Index]; }

private:
  /// It lasts until the next one starts.
  struct KeptSpan {
    uint64_t Start;
    uint32_t Activity;
    LifeId WokenBy;
  };
  class Walker;

  /// By life.
  std::vector<std::vector<KeptSpan>> Spans;
  Interner<Activity> Activities;
  Interner<PathLink> Links;
};

} // namespace llperf
