// Self and total cost, for every view that has them.
//
// An account is anything that cost is charged to: a report's row, a source
// line, an instruction. A trace is charged once to each account that its frames
// name, however often recursion repeats them. So `main;parse;parse` with a cost
// of 5 gives `parse` a self and a total cost of 5, and `main` a total of 5.
#pragma once

#include "View/Traces.h"

#include "llvm/ADT/SmallVector.h"

namespace llperf {

/// By class: the numbers of its accounts, each once.
using Accounts = std::vector<llvm::SmallVector<uint32_t, 2>>;

/// Gives each of that many classes the account with its own number.
Accounts separateAccounts(size_t Classes);

struct AccountCost {
  GroupId Group;
  uint32_t Account;
  /// From traces' own code, from their paths, and from either.
  Weight Self, InPath, Total;
};

struct Totals {
  /// One for each account in each group that was charged, in no order.
  std::vector<AccountCost> Rows;
  /// By group, as far as the last that has any: the cost of the traces that
  /// were charged to anything.
  std::vector<Weight> Charged;
};

Totals addUp(const TraceSet &Set, const Accounts &OfOwnCode,
             const Accounts &OfFrames, Workers Threads);

} // namespace llperf
