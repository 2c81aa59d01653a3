#pragma once

#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf::requests {

/// Warns if some of a log is in UTF-16, in which no filter finds anything.
void warnOfUtf16(std::string_view Text, const Targets::Handler &Warn);

/// Copies Text, adding ` in FUNCTION at FILE:LINE` after each stack frame that
/// can be named. No byte is dropped or changed, and no line is added.
void filterLog(std::string_view Text, Targets &Modules, const Format &How,
               Workers Threads, const Targets::Handler &Warn,
               llvm::raw_ostream &Out);

} // namespace llperf::requests
