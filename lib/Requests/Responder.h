#pragma once

#include "Requests/Answer.h"
#include "Requests/Targets.h"
#include "Support/Runtime.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf::requests {

class RequestReader;

/// Gives exactly one answer to each request, in order.
class Responder {
public:
  /// Complain is told of each request that is bad, or names a bad module.
  Responder(Targets &Modules, const Format &How, bool Hex, const Runtime &Run,
            Targets::Handler Complain)
      : Modules(Modules), How(How),
        Grammar{How.Rules, Hex, Modules.options().namesAnything()}, Run(Run),
        Complain(std::move(Complain)) {}

  /// Text holds a request on each line. In our own dialect, a blank line is
  /// none.
  void answerLines(std::string_view Text, llvm::raw_ostream &Out);
  void answerArguments(std::span<const std::string> Words,
                       llvm::raw_ostream &Out);

private:
  /// Read adds requests, of which there are at most Expected.
  void answerBatch(size_t Expected,
                   llvm::function_ref<void(RequestReader &)> Read,
                   llvm::raw_ostream &Out);
  void inflateWhileParsing();

  Targets &Modules;
  const Format &How;
  Syntax Grammar;
  const Runtime &Run;
  Targets::Handler Complain;
};

} // namespace llperf::requests
