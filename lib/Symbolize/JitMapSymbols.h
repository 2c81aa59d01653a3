#ifndef LLPERF_SYMBOLIZE_JITMAPSYMBOLS_H
#define LLPERF_SYMBOLIZE_JITMAPSYMBOLS_H

#include "Symbolize/Module.h"

#include <string>

namespace llperf {

/// What later functions of a JIT map have left of each one.
llvm::Expected<SymbolList> readJitMapSymbols(const std::string &Path);

} // namespace llperf

#endif
