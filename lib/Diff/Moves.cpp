#include "Diff/Moves.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

Neighbourhood::Neighbourhood(const RunSet &Runs, const Matching &Matched,
                             const ValueList &Context, const ValueList &Code) {
  for (const auto [OfContext, OfCode] : llvm::zip(Context, Code)) {
    const uint32_t Number = OfContext == NoIndex ? OfCode : OfContext;
    const RunValue &Value = Runs.Values[Number];
    std::string &Cell =
        Cells.emplace_back(Matched.Texts[Matched.TextOfValue[Number]]);
    if (OfContext != NoIndex)
      continue;
    if (Value.Kind == ValueKind::Source &&
        Cell.find(':') != std::string::npos) {
      Cell.resize(Cell.rfind(':'));
      Name = Cell;
      IsOfLines = true;
    } else if (Value.Kind >= ValueKind::Function) {
      Cell = Matched.objectName(Value.Object);
      Name = IsOfLines ? Name : Cell;
    }
  }
}

static double gainOf(const Estimate &Result) {
  return Result.Candidate - Result.Baseline;
}

std::vector<size_t> findMoves(const Neighbourhood &Where,
                              const NeighbourhoodCosts &Near,
                              const CostMatrix &Costs,
                              const TestResults &Tested,
                              const TestSettings &Settings) {
  // A function that was inlined at most of its calls still has a little.
  constexpr double NextToNothing = 0.1;
  const auto ResultOf = [&](size_t Row) -> auto & {
    return Tested.Rows[Row].Result;
  };
  const auto IsNew = [&](size_t Row) {
    return ResultOf(Row).Baseline <= NextToNothing * ResultOf(Row).Candidate;
  };
  double Gone = 0;
  for (const size_t Row : Near.Rows)
    if (ResultOf(Row).Candidate <= NextToNothing * ResultOf(Row).Baseline)
      Gone -= gainOf(ResultOf(Row));

  // Between functions, cost moves only when one of them comes or goes. Else one
  // that got slower could hide behind another that got faster.
  std::vector<size_t> Moved;
  double Gained = 0;
  for (const size_t Row : Near.Rows)
    if (const Estimate &Result = ResultOf(Row);
        Result.Outcome == Verdict::Slower &&
        (Where.IsOfLines || IsNew(Row) || 2 * Gone >= gainOf(Result))) {
      Moved.push_back(Row);
      Gained += gainOf(Result);
    }
  if (Moved.empty() || Where.Name.empty())
    return {};

  const Estimate Together = testChanges({Costs.BaselineRuns,
                                         Costs.Recorded,
                                         Costs.Whole,
                                         Near.Own,
                                         {},
                                         Costs.Scales},
                                        Settings)
                                .Total;
  // What the rows gained, others must have lost, but for some noise. Rows that
  // are new make a move likelier. With callees, a gain may be spent anywhere.
  const double Slack = llvm::all_of(Moved, IsNew) ? 0.5 : 0.2;
  const auto IsSteady = [&](const Estimate &Result) {
    return Result.Outcome != Verdict::Slower &&
           gainOf(Result) <= Slack * Gained;
  };
  if (!IsSteady(Together) || (Costs.RowsOverlap && !IsSteady(Tested.Total)))
    return {};
  if (Together.Outcome == Verdict::Same)
    for (const size_t Row : Near.Rows)
      if (ResultOf(Row).Outcome == Verdict::Faster)
        Moved.push_back(Row);
  return Moved;
}

} // namespace llperf
