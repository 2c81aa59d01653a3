// --explain: the gaps of each object, beside the files that were used.
#ifndef LLPERF_REPORT_EXPLAIN_H
#define LLPERF_REPORT_EXPLAIN_H

#include "View/Gaps.h"

namespace llperf {

void explainAsText(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data);
void explainAsJson(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data);

} // namespace llperf

#endif
