#pragma once

#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf::requests {

/// Copies Text, adding ` in FUNCTION at FILE:LINE` after each stack frame that
/// can be named. No byte is dropped or changed, and no line is added.
void filterLog(std::string_view Text, Targets &Modules, const Format &How,
               Workers Threads, const Targets::Handler &Warn,
               llvm::raw_ostream &Out);

} // namespace llperf::requests
