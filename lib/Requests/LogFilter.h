#ifndef LLPERF_REQUESTS_LOGFILTER_H
#define LLPERF_REQUESTS_LOGFILTER_H

#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include "llvm/Support/raw_ostream.h"

#include <string_view>

namespace llperf::requests {

/// Copies Text, adding ` in FUNCTION at FILE:LINE` after each stack frame that
/// can be named. No byte is dropped or changed, and no line is added.
void filterLog(std::string_view Text, Targets &Modules, const Format &How,
               Workers Threads, const Targets::Handler &Warn,
               llvm::raw_ostream &Out);

} // namespace llperf::requests

#endif
