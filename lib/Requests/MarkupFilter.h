#pragma once

#include "Requests/Answer.h"
#include "Requests/Targets.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf::requests {

/// Copies a log, and turns its symbolizer markup into llvm-symbolizer's text.
class MarkupFilter {
public:
  /// With Color, the log's own colours are kept.
  MarkupFilter(Targets &Modules, const Format &How, bool Color, Workers Threads,
               Targets::Handler Warn);
  ~MarkupFilter();

  /// Text is whole lines. What they say of modules holds for later ones.
  void filter(std::string_view Text, llvm::raw_ostream &Out);
  /// At the end of the log.
  void finish(llvm::raw_ostream &Out);

private:
  class State;
  std::unique_ptr<State> Self;
};

} // namespace llperf::requests
