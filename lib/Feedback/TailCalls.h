// A function that ends by jumping to another leaves no frame. So a stack can
// show that a call through a pointer reached `real`, when the pointer held
// `wrap`, and `wrap` ends in `jmp real`. C++ thunks do the same.
#pragma once

#include "Feedback/Execution.h"

#include <set>

namespace llperf::feedback {

class TailCalls {
public:
  /// Looks in the functions that ran, and in all that are so short that they
  /// could have run without a sample.
  TailCalls(const Execution &Ran, Workers Threads);

  /// The function that a call entered, given one that it led to, and the starts
  /// of all that the same call led to. Null if it may have entered another.
  const SymbolEntry *entered(const SymbolEntry &Reached,
                             const std::set<LinkAddress> &AllReached) const;

private:
  /// By name, since a jump may go through the PLT.
  std::multimap<std::string_view, const SymbolEntry *> JumpersTo;
};

} // namespace llperf::feedback
