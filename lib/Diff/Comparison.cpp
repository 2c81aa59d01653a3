#include "Diff/Comparison.h"

#include "Diff/Moves.h"
#include "View/Totals.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace llperf {
namespace {

/// One long wait is known no worse than the same time running, so a measure's
/// time counts as the samples that it would have had.
RunWeight asSamples(Weight Cost, const RunSet &Runs) {
  if (Runs.Measured == TimeMeasure::None)
    return {Cost.Samples, Cost.Period};
  constexpr uint64_t Usual = 250'000;
  const uint64_t Interval = Runs.SampleInterval ? Runs.SampleInterval : Usual;
  return {Cost.Period / Interval + (Cost.Period % Interval != 0), Cost.Period};
}

/// With --weight a few heavy samples can be nearly all of a row, which is then
/// as uncertain as those few. The samples of one group weigh the same.
RunWeight weightOf(Weight Cost, const RunSet &Runs) {
  RunWeight Counted = asSamples(Cost, Runs);
  if (Cost.Samples != 0 && !Runs.WeighedBy.empty())
    Counted.Squares = __uint128_t(Cost.Period) * Cost.Period / Cost.Samples;
  return Counted;
}

using Cells = std::vector<std::string_view>;

/// Beside each row of a CostMatrix.
struct RowFacts {
  Cells Texts;
  Neighbourhood Near;
  /// Without callees.
  RunWeights Own;
};

/// Has each run's traces added up by matched values. The rows are in the order
/// of their cells, since the statistics add them up with rounding.
CostMatrix addUpRuns(const RunSet &Runs, const Matching &Matched,
                     Workers Threads, std::vector<RowFacts> &Facts) {
  Interner<ValueList> Parts;
  // By part: the values that first matched it.
  std::vector<const ValueList *> Examples;
  const auto PartOf = [&](const ValueList &Recorded) {
    ValueList Values = Recorded;
    for (uint32_t &Value : Values)
      Value = Value == NoIndex ? NoIndex : Matched.TextOfValue[Value];
    const uint32_t Part = Parts(Values);
    Examples.resize(Parts.size(), &Recorded);
    return Part;
  };
  Accounts OfOwnCode, OfFrames;
  for (const Code &Piece : Runs.Codes) {
    OfOwnCode.push_back({PartOf(Piece.Values)});
    OfFrames.push_back(OfOwnCode.back());
    OfFrames.back().resize(Runs.Children && Piece.Kept ? 1 : 0);
  }
  std::vector<uint32_t> PartOfContext;
  PartOfContext.reserve(Runs.Contexts.size());
  for (const ValueList &Context : Runs.Contexts)
    PartOfContext.push_back(PartOf(Context));

  CostMatrix Costs{.RowsOverlap = Runs.Children};
  using PartPair = std::pair<uint32_t, uint32_t>;
  absl::flat_hash_map<PartPair, RunWeights> Rows, OwnRows;
  for (const auto [Number, Run] : llvm::enumerate(Runs.Runs)) {
    const Totals Sums = addUp(Run.Traced, OfOwnCode, OfFrames, Threads);
    for (const AccountCost &Sum : Sums.Rows) {
      const uint32_t Context =
          PartOfContext[Run.ContextOfGroup[Sum.Group.Index]];
      Rows.try_emplace({Context, Sum.Account}, Runs.Runs.size())
          .first->second[Number] += weightOf(Sum.Total, Runs);
      OwnRows.try_emplace({Context, Sum.Account}, Runs.Runs.size())
          .first->second[Number] += weightOf(Sum.Self, Runs);
    }
    RunWeight &Total = Costs.Total.emplace_back();
    for (const Weight Cost : Sums.Charged)
      Total += weightOf(Cost, Runs);
    Costs.BaselineRuns += Run.Of == Side::Baseline;
    Costs.Recorded.push_back(asSamples(Run.Recorded, Runs));
    Costs.Scales.push_back(Run.scale());
    Costs.Whole.push_back(asSamples(Run.Whole, Runs));
  }

  std::map<Cells, PartPair> InOrder;
  for (const auto &[Key, Row] : Rows) {
    Cells Texts;
    for (const auto [A, B] : llvm::zip(Parts[Key.first], Parts[Key.second]))
      Texts.push_back(Matched.Texts[A == NoIndex ? B : A]);
    InOrder.emplace(std::move(Texts), Key);
  }
  for (const auto &[Texts, Key] : InOrder) {
    Facts.push_back(
        {Texts,
         {Runs, Matched, *Examples[Key.first], *Examples[Key.second]},
         std::move(OwnRows[Key])});
    Costs.Rows.push_back(std::move(Rows[Key]));
  }
  return Costs;
}

/// Rows are still in the order of Tested's.
void markMoves(const std::vector<RowFacts> &Facts, const CostMatrix &Costs,
               const TestResults &Tested, Comparison &Diff) {
  std::map<Neighbourhood, NeighbourhoodCosts> All;
  for (const auto [Number, Row] : llvm::enumerate(Tested.Rows))
    All[Facts[Row.Index].Near].Rows.push_back(Number);
  for (const RowFacts &Row : Facts)
    if (const auto Found = All.find(Row.Near); Found != All.end()) {
      Found->second.Own.resize(Row.Own.size());
      for (const auto &[Sum, More] : llvm::zip(Found->second.Own, Row.Own))
        Sum += More;
    }
  for (const auto &[Where, Near] : All)
    for (const size_t Row :
         findMoves(Where, Near, Costs, Tested, Diff.Settings))
      Diff.Rows[Row].MovedIn = Where.Name;
}

auto rankOf(const ComparedRow &Row) {
  const Estimate &Result = Row.Result;
  return std::make_tuple(Result.Outcome,
                         -std::abs(Result.Candidate - Result.Baseline),
                         -Result.Candidate, std::cref(Row.Cells));
}

} // namespace

size_t Comparison::count(Verdict Outcome) const {
  return llvm::count_if(Rows, [&](const ComparedRow &Row) {
    return Row.Result.Outcome == Outcome;
  });
}

size_t Comparison::countMoved(Verdict Outcome) const {
  return llvm::count_if(Rows, [&](const ComparedRow &Row) {
    return Row.Result.Outcome == Outcome && !Row.MovedIn.empty();
  });
}

Comparison compare(const RunSet &Runs, const Matching &Matched,
                   const DiffSettings &Settings, Workers Threads) {
  std::vector<RowFacts> Facts;
  CostMatrix Costs = addUpRuns(Runs, Matched, Threads, Facts);
  if (Settings.Relative)
    Costs.Whole = Costs.Total;
  const TestResults Tested = testChanges(Costs, Settings);

  const Event Counted = Runs.event();
  Comparison Result{.Settings = Settings,
                    .Event = Counted.measure(),
                    .IsTime = Counted.isClock(),
                    .HasWaits = Counted.hasWaits(),
                    .Keys = Runs.Keys,
                    .Children = Runs.Children,
                    .Renamed = Matched.Renamed,
                    .Total = Tested.Total,
                    .UntestedRows = Costs.Rows.size() - Tested.Rows.size(),
                    .RunsForLargestRow = Tested.RunsForLargestRow};
  for (size_t I = 0; I < Runs.Runs.size(); ++I) {
    ComparedSide &Of =
        I < Costs.BaselineRuns ? Result.Baseline : Result.Candidate;
    Of.Paths.push_back(Runs.Runs[I].Path);
    Of.Times = Runs.Runs[I].Times;
    Of.Samples = llvm::SaturatingAdd(Of.Samples, Costs.Total[I].Samples);
  }
  for (const TestedRow &Row : Tested.Rows)
    Result.Rows.push_back(
        {{Facts[Row.Index].Texts.begin(), Facts[Row.Index].Texts.end()},
         Row.Result});
  markMoves(Facts, Costs, Tested, Result);
  std::ranges::sort(Result.Rows, {}, rankOf);
  return Result;
}

} // namespace llperf
