#pragma once

#include "Symbolize/Module.h"

namespace llperf {

/// What later functions of a JIT map have left of each one.
llvm::Expected<SymbolList> readJitMapSymbols(const std::string &Path);

} // namespace llperf
