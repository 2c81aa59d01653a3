#pragma once

#include "Common/Tool.h"
#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include <string>
#include <vector>

namespace llperf {

enum class Task : uint8_t { Answer, LookUp, Filter, FilterMarkup, MakeIndex };

struct SymbolizeOptions {
  requests::TargetOptions Target;
  requests::Format Output;
  bool Hex = false;
  Task Does = Task::Answer;
  /// Requests, names to look up, logs, or binaries to index.
  std::vector<std::string> Arguments;
};

/// Reads the flags of the tool that Program names. Ends the process on wrong
/// usage.
SymbolizeOptions parseOptions(Tool &Self, llvm::StringRef Program, int Argc,
                              char **Argv);

} // namespace llperf
