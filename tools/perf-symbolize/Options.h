#pragma once

#include "Common/Tool.h"
#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include <string>
#include <vector>

namespace llperf {

struct SymbolizeOptions {
  requests::TargetOptions Target;
  requests::Format Output;
  bool Hex = false;
  bool Lookup = false;
  bool Filter = false;
  /// Requests, names to look up, or logs.
  std::vector<std::string> Arguments;
};

/// Reads the flags of the tool that Program names. Ends the process on wrong
/// usage.
SymbolizeOptions parseOptions(Tool &Self, llvm::StringRef Program, int Argc,
                              char **Argv);

} // namespace llperf
