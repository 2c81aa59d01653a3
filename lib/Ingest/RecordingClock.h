// Where a recording's samples stand in time: its start, its date, and what
// --time selects of it.
#pragma once

#include "Ingest/RecordWindow.h"
#include "Profile/Profile.h"
#include "Support/Diagnostics.h"

namespace llperf {

class RecordingClock {
public:
  /// Fails if the recording does not say enough to find what Wanted selects.
  static llvm::Expected<RecordingClock> create(const Recording &Input,
                                               const Query &Wanted);

  /// The selection on the recording's clock. It can change for as long as the
  /// window has handed out no record with a time.
  std::vector<TimeRange> ranges(const RecordTally &Tally) const;

  /// Once all is counted: fills in the input's time, counts the listing's times
  /// from its start if that is wanted, and warns of ranges that held nothing.
  void finish(const RecordTally &Tally, Profile &Counted,
              Diagnostics &Diags) const;

private:
  RecordingClock(const Recording &Input, const Query &Wanted)
      : Input(Input), Wanted(Wanted) {}

  RecordedTime timeSoFar(const RecordTally &Tally) const;

  const Recording &Input;
  const Query &Wanted;
};

} // namespace llperf
