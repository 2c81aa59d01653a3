// From a time sheet to a profile's rows. States and wakers become frames, each
// the one function of an object of its own, so every view draws them as it
// draws code.
#pragma once

#include "Profile/CountTables.h"
#include "Waits/CriticalPath.h"

namespace llperf {

/// Where the stacks of task events were counted. Stack N is row N / size() of
/// table N % size(). A table with no stacks may be null.
using StackTables = std::span<const CountTables>;

inline StackNumber stackNumber(uint32_t Row, size_t Table, size_t Tables) {
  return StackNumber(Row * Tables + Table);
}

/// Into has the threads and objects that the sheet and the stacks refer to. The
/// rows are of its last event, and are counted in Rows, ready for `gather`.
void addMeasuredRows(TimeSheet &Sheet, const CriticalPath &Path,
                     StackTables Stacks, const Query &Wanted, Profile &Into,
                     CountTables Rows);

} // namespace llperf
