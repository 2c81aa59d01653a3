// Cost that only moved between rows. A new comment shifts every line below it,
// and a function that is no longer inlined takes its cost from its callers.
// Rows then look slower, though the code around them costs what it did.
#pragma once

#include "Diff/Matching.h"
#include "Diff/Statistics.h"

namespace llperf {

/// Where a row's cost can move to: the other lines of its file, or the other
/// functions of its object, with the same values of the remaining keys.
struct Neighbourhood {
  std::vector<std::string> Cells;
  /// The file or object. Empty if the keys name neither lines nor functions.
  std::string Name;
  bool IsOfLines = false;

  /// Of the keys that describe a context, and of those that describe code.
  Neighbourhood(const RunSet &Runs, const Matching &Matched,
                const ValueList &Context, const ValueList &Code);
  auto operator<=>(const Neighbourhood &) const = default;
};

struct NeighbourhoodCosts {
  /// Without callees, so that no sample counts twice.
  RunWeights Own;
  /// Indices into TestResults::Rows.
  std::vector<size_t> Rows;
};

/// Those of the neighbourhood's rows that changed only because cost moved.
std::vector<size_t> findMoves(const Neighbourhood &Where,
                              const NeighbourhoodCosts &Near,
                              const CostMatrix &Costs,
                              const TestResults &Tested,
                              const TestSettings &Settings);

} // namespace llperf
