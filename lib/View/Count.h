#ifndef LLPERF_VIEW_COUNT_H
#define LLPERF_VIEW_COUNT_H

#include "View/Report.h"

namespace llperf {

/// Given Result's plan and its histograms' events, fills in their totals, their
/// rows in no order, and the call graphs of the rows above the percent limit.
void countRows(Report &Result, const Filter &Samples, const Runtime &Run);

} // namespace llperf

#endif
