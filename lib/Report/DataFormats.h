// Reports for programs to read.
#pragma once

#include "View/Addresses.h"
#include "View/Histogram.h"

namespace llperf {

/// Makes Options ask for what JSON and CSV hold: a flat table for each event,
/// with samples and periods.
void askForPlainRows(ReportOptions &Options);

void writeJson(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data,
               const Diagnostics &Diags);
void writeCsv(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data);

/// As perf-symbolize reads them.
void writeAddresses(llvm::raw_ostream &Out, const Profile &Data,
                    std::span<const HotAddress> Hot);

} // namespace llperf
