// Reports for programs to read.
#ifndef LLPERF_REPORT_DATAFORMATS_H
#define LLPERF_REPORT_DATAFORMATS_H

#include "View/Report.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace llperf {

/// Makes Options ask for what JSON and CSV hold: a flat table for each event,
/// with samples and periods.
void askForPlainRows(ReportOptions &Options);

void writeJson(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data);
void writeCsv(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data);

/// The sampled addresses of one event as perf-symbolize reads them, hottest
/// first. Of Options, only the limit and the kind of percentage apply.
void writeAddresses(llvm::raw_ostream &Out, const Filter &Samples,
                    EventId Event, const ReportOptions &Options);

} // namespace llperf

#endif
