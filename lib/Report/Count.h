#ifndef LLPERF_REPORT_COUNT_H
#define LLPERF_REPORT_COUNT_H

#include "Report/Report.h"

namespace llperf {

/// Given Result's plan and its histograms' events, fills in their totals, their
/// rows in no order, and the call graphs of the rows above the percent limit.
void countRows(Report &Result, const Filter &Samples, const Runtime &Run);

} // namespace llperf

#endif
