#include "Diff/Comparison.h"

#include "Support/Interner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace llperf {
namespace {

/// Charges each run's traces to rows of matched values.
class RowTally {
public:
  RowTally(const RunSet &Runs, const Matching &Matched)
      : Runs(Runs), Matched(Matched) {
    for (const ValueList &Context : Runs.Contexts)
      PartOfContext.push_back(partOf(Context));
    for (const Code &Piece : Runs.Codes)
      PartOfCode.push_back(partOf(Piece.Values));
  }

  CostMatrix count() {
    Costs.Total.resize(Runs.Runs.size());
    for (size_t Run = 0; Run < Runs.Runs.size(); ++Run) {
      Costs.BaselineRuns += Runs.Runs[Run].Of == Side::Baseline;
      Costs.Recorded.push_back(Runs.Runs[Run].Recorded);
      for (const RunTrace &Trace : Runs.Runs[Run].Traces)
        charge(Run, Trace);
    }
    return std::move(Costs);
  }

  std::vector<std::string> cells(uint32_t Row) const {
    const auto [Context, Piece] = Rows[Row];
    std::vector<std::string> Cells;
    for (const auto [A, B] : llvm::zip(Parts[Context], Parts[Piece]))
      Cells.push_back(Matched.Texts[A == NoIndex ? B : A]);
    return Cells;
  }

private:
  uint32_t partOf(ValueList Values) {
    for (uint32_t &Value : Values)
      if (Value != NoIndex)
        Value = Matched.TextOfValue[Value];
    return Parts(Values);
  }

  void charge(size_t Run, const RunTrace &Trace) {
    ++Visit;
    bool IsKept = false;
    const auto ChargeOnce = [&](uint32_t Piece) {
      const uint32_t Row =
          Rows({PartOfContext[Trace.Context], PartOfCode[Piece]});
      if (Row == LastVisit.size()) {
        LastVisit.push_back(0);
        Costs.Rows.emplace_back(Runs.Runs.size());
      }
      if (std::exchange(LastVisit[Row], Visit) != Visit)
        Costs.Rows[Row][Run] += Trace.Cost;
      IsKept = true;
    };
    if (Trace.Own != NoIndex)
      ChargeOnce(Trace.Own);
    for (uint32_t Frame = Runs.Children ? Trace.Stack : NoIndex;
         Frame != NoIndex; Frame = Runs.Frames[Frame].first)
      if (const uint32_t Piece = Runs.Frames[Frame].second;
          Runs.Codes[Piece].Kept)
        ChargeOnce(Piece);
    if (IsKept)
      Costs.Total[Run] += Trace.Cost;
  }

  const RunSet &Runs;
  const Matching &Matched;
  /// A row is made of two parts: the texts of a context and of a piece of code.
  Interner<ValueList> Parts;
  std::vector<uint32_t> PartOfContext, PartOfCode;
  PairInterner Rows;
  std::vector<uint64_t> LastVisit;
  uint64_t Visit = 0;
  CostMatrix Costs;
};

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

Comparison compare(const RunSet &Runs, const Matching &Matched,
                   const DiffSettings &Settings) {
  RowTally Tally(Runs, Matched);
  CostMatrix Costs = Tally.count();
  Costs.Whole = Settings.Relative ? Costs.Total : Costs.Recorded;
  const TestResults Tested = testChanges(Costs, Settings);

  Comparison Result{
      .Settings = Settings,
      .Event = Event{.Name = Runs.Event, .WeighedBy = Runs.WeighedBy}.measure(),
      .Keys = Runs.Keys,
      .Children = Runs.Children,
      .Renamed = Matched.Renamed,
      .Total = Tested.Total,
      .UntestedRows = Costs.Rows.size() - Tested.Rows.size()};
  for (size_t I = 0; I < Runs.Runs.size(); ++I) {
    ComparedSide &Of =
        I < Costs.BaselineRuns ? Result.Baseline : Result.Candidate;
    Of.Paths.push_back(Runs.Runs[I].Path);
    Of.Samples = llvm::SaturatingAdd(Of.Samples, Costs.Total[I].Samples);
  }
  for (const TestedRow &Row : Tested.Rows)
    Result.Rows.push_back({Tally.cells(Row.Index), Row.Result});
  std::sort(Result.Rows.begin(), Result.Rows.end(),
            [](const ComparedRow &A, const ComparedRow &B) {
              return rankOf(A) < rankOf(B);
            });
  return Result;
}

} // namespace llperf
