// --explain: the gaps of each object, beside the files that were used.
#pragma once

#include "View/Gaps.h"

namespace llperf {

void explainAsText(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data);
void explainAsJson(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data, const Diagnostics &Diags);

} // namespace llperf
