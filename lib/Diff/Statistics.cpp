#include "Diff/Statistics.h"

#include "Diff/Distributions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

namespace llperf {
namespace {

constexpr double Infinity = std::numeric_limits<double>::infinity();

/// The part of the risk of a wrong interval that goes to the total.
constexpr double TotalsPartOfRisk = 0.1;

double square(double Number) { return Number * Number; }

/// One row in the runs of one side.
struct Summary {
  double Runs = 0, Mean = 0;
  /// The sum of the runs' squared distances from Mean.
  double Squares = 0;
  /// Mean as a number of equal samples with the same sampling error, and what
  /// each of them adds to it.
  double Count = 0, Unit = 0;

  /// With several runs.
  double varianceOfMean() const { return Squares / (Runs - 1) / Runs; }

  /// What that many runs would give, if they were like these. A side with one
  /// run is as noisy as Other.
  Summary withRuns(double More, const Summary &Other) const {
    const Summary &Noisy = Runs > 1 ? *this : Other;
    const double Variance =
        Noisy.Runs > 1 ? Noisy.Squares / (Noisy.Runs - 1) : 0;
    return {More, Mean, Variance * (More - 1), Count * More / Runs,
            Unit * Runs / More};
  }
};

/// Bounds on the candidate's cost divided by the baseline's.
struct Ratios {
  double Low = 0, High = Infinity;

  void widenTo(const Ratios &Other) {
    Low = std::min(Low, Other.Low);
    High = std::max(High, Other.High);
  }
};

/// Given their sum, one of two Poisson counts is binomial, so Clopper and
/// Pearson's exact interval applies, down to counts of zero.
Ratios fromSampling(const Summary &Old, const Summary &New, double Tail) {
  const double Scale = New.Unit / Old.Unit;
  Ratios Bounds;
  if (New.Count > 0)
    Bounds.Low = Scale / betaOddsBound(Old.Count + 1, New.Count, Tail);
  if (Old.Count > 0)
    Bounds.High = Scale * betaOddsBound(New.Count + 1, Old.Count, Tail);
  return Bounds;
}

/// Fieller's interval: each ratio R for which New - R * Old is within T
/// standard errors of zero. The variances are those of the two means.
Ratios fieller(double Old, double OldVariance, double New, double NewVariance,
               double T) {
  const double OldMargin = square(Old) - square(T) * OldVariance;
  const double NewMargin = square(New) - square(T) * NewVariance;
  const double Root = std::sqrt(std::max(
      0.0, square(T) * (OldVariance * square(New) + NewVariance * OldMargin)));
  // A side that cannot be told from zero leaves one end open.
  Ratios Bounds;
  if (NewMargin > 0)
    Bounds.Low = NewMargin / (Old * New + Root);
  if (OldMargin > 0)
    Bounds.High = (Old * New + Root) / OldMargin;
  return Bounds;
}

/// Takes the sides to be equally noisy for their size. So it is exact for equal
/// sides, and a side with one run can borrow the other's spread.
Ratios fromPooledSpread(const Summary &Old, const Summary &New, double Tail) {
  const double Freedom = Old.Runs + New.Runs - 2;
  const double Scale = (1 / Old.Runs + 1 / New.Runs) / Freedom;
  return fieller(Old.Mean, Old.Squares * Scale, New.Mean, New.Squares * Scale,
                 studentBound(Freedom, Tail));
}

/// How much of the noise in the difference is the candidate's, from 0 to 1.
/// Nothing unless both sides have several runs, and some of them differ.
std::optional<double> candidatesPartOfNoise(const Summary &Old,
                                            const Summary &New) {
  if (Old.Runs == 1 || New.Runs == 1 || Old.Squares + New.Squares == 0)
    return std::nullopt;
  return New.varianceOfMean() / (Old.varianceOfMean() + New.varianceOfMean());
}

/// Welch's, for when one side is the noisier. In a few runs it may seem not to
/// be, just when its spread is most underrated; so the degrees of freedom are
/// no more than those for the part of the noise that it usually has.
Ratios fromOwnSpreads(const Summary &Old, const Summary &New, double OwnPart,
                      double UsualPart, double Tail) {
  const auto Freedom = [&](double Part) {
    return 1 /
           (square(1 - Part) / (Old.Runs - 1) + square(Part) / (New.Runs - 1));
  };
  return fieller(
      Old.Mean, Old.varianceOfMean(), New.Mean, New.varianceOfMean(),
      studentBound(std::min(Freedom(OwnPart), Freedom(UsualPart)), Tail));
}

/// Each interval is too narrow in a case that another covers.
Ratios widestInterval(const Summary &Old, const Summary &New,
                      std::optional<double> UsualPart, double Tail) {
  Ratios Bounds = fromSampling(Old, New, Tail);
  if (Old.Squares + New.Squares != 0)
    Bounds.widenTo(fromPooledSpread(Old, New, Tail));
  if (const std::optional<double> Part = candidatesPartOfNoise(Old, New))
    Bounds.widenTo(
        fromOwnSpreads(Old, New, *Part, UsualPart.value_or(*Part), Tail));
  return Bounds;
}

class Tester {
public:
  Tester(const CostMatrix &Costs, const TestSettings &Settings)
      : Costs(Costs), Settings(Settings), Baseline{0, Costs.BaselineRuns},
        Candidate{Costs.BaselineRuns, Costs.Total.size()} {}

  TestResults test() const;

private:
  struct RunRange {
    size_t First, End;
  };
  /// An index into the table's rows, and the sum of its shares on both sides.
  using SizedRow = std::pair<size_t, double>;

  double scale(size_t Run) const;
  double percentOfTotal(const RunWeights &Row, RunRange Side) const;
  Summary summarize(const RunWeights &Row, RunRange Side) const;
  std::optional<double> usualPartOfNoise(std::span<const SizedRow> Rows) const;
  Estimate judge(const Summary &Old, const Summary &New,
                 std::optional<double> UsualPart, double Risk) const;
  Estimate estimate(const RunWeights &Row, std::optional<double> UsualPart,
                    double Risk, bool WithAdvice) const;

  const CostMatrix &Costs;
  const TestSettings &Settings;
  RunRange Baseline, Candidate;
};

/// What turns a period into the quantity that is compared.
double Tester::scale(size_t Run) const {
  if (!Settings.Shares)
    return Costs.Scales.empty() ? 1 : Costs.Scales[Run];
  return 100 / std::max<double>(1, Costs.Whole[Run].Period);
}

double Tester::percentOfTotal(const RunWeights &Row, RunRange Side) const {
  double Part = 0, Total = 0;
  for (size_t Run = Side.First; Run < Side.End; ++Run) {
    Part += Row[Run].Period;
    Total += Costs.Total[Run].Period;
  }
  return Part == 0 ? 0 : 100 * Part / Total;
}

Summary Tester::summarize(const RunWeights &Row, RunRange Side) const {
  // Keeps the quantile's arguments moderate for a share near 100%.
  constexpr double LeastRest = 0.01;
  double Sum = 0, SamplingVariance = 0, UsualSamples = 0;
  for (size_t Run = Side.First; Run < Side.End; ++Run) {
    const RunWeight &All = Costs.Recorded[Run];
    UsualSamples += scale(Run) * All.Period / All.Samples;
    if (Row[Run].Samples == 0)
      continue;
    // A share is binomial: it varies the less, the less of the run is left.
    const double Rest =
        Settings.Shares
            ? std::max(LeastRest,
                       1 - Row[Run].Samples / (Costs.Whole[Run].Samples + 1.0))
            : 1;
    const double Value = scale(Run) * Row[Run].Period;
    Sum += Value;
    SamplingVariance += std::max(Rest * square(Value) / Row[Run].Samples,
                                 square(scale(Run)) * double(Row[Run].Squares));
  }

  Summary Result{.Runs = static_cast<double>(Side.End - Side.First)};
  Result.Mean = Sum / Result.Runs;
  for (size_t Run = Side.First; Run < Side.End; ++Run)
    Result.Squares += square(scale(Run) * Row[Run].Period - Result.Mean);
  Result.Count = Sum == 0 ? 0 : square(Sum) / SamplingVariance;
  Result.Unit = Sum == 0 ? UsualSamples / square(Result.Runs)
                         : Result.Mean / Result.Count;
  return Result;
}

/// The candidate's, as a mean over the rows.
std::optional<double>
Tester::usualPartOfNoise(std::span<const SizedRow> Rows) const {
  double Sum = 0, Sizes = 0;
  for (const auto &[Index, Size] : Rows)
    if (const std::optional<double> Part =
            candidatesPartOfNoise(summarize(Costs.Rows[Index], Baseline),
                                  summarize(Costs.Rows[Index], Candidate))) {
      Sum += Size * *Part;
      Sizes += Size;
    }
  return Sizes == 0 ? std::nullopt : std::optional(Sum / Sizes);
}

Estimate Tester::judge(const Summary &Old, const Summary &New,
                       std::optional<double> UsualPart, double Risk) const {
  const auto AsChange = [](double Ratio) { return 100 * (Ratio - 1); };
  const Ratios Bounds = widestInterval(Old, New, UsualPart, Risk / 2);
  Estimate Result{.Baseline = Old.Mean,
                  .Candidate = New.Mean,
                  .Change =
                      Old.Mean == New.Mean ? 0 : AsChange(New.Mean / Old.Mean),
                  .Low = AsChange(Bounds.Low),
                  .High = AsChange(Bounds.High)};
  if (Result.Low > Settings.Threshold)
    Result.Outcome = Verdict::Slower;
  else if (Result.High < -Settings.Threshold)
    Result.Outcome = Verdict::Faster;
  else
    Result.IsConclusive =
        Result.High <= Settings.margin() &&
        (Settings.HasThreshold || Result.Low >= -Settings.margin());
  return Result;
}

Estimate Tester::estimate(const RunWeights &Row,
                          std::optional<double> UsualPart, double Risk,
                          bool WithAdvice) const {
  const Summary Old = summarize(Row, Baseline), New = summarize(Row, Candidate);
  Estimate Result = judge(Old, New, UsualPart, Risk);
  if (Result.IsConclusive || !WithAdvice)
    return Result;
  for (auto Runs = unsigned(std::min(Old.Runs, New.Runs)) + 1;
       Runs <= Estimate::MostRunsAdvised && Result.RunsNeeded == 0;
       Runs += 1 + Runs / 8)
    if (judge(Old.withRuns(Runs, New), New.withRuns(Runs, Old), UsualPart, Risk)
            .IsConclusive)
      Result.RunsNeeded = Runs;
  return Result;
}

/// The frames of a chain that never forks hold the same samples, so they stand
/// or fall together, and need only one part of the risk between them. A few
/// samples may differ, such as those taken before `main`.
double distinctSizes(const CostMatrix &Costs,
                     std::vector<std::pair<size_t, double>> Rows) {
  constexpr size_t Compared = 8;
  constexpr uint64_t OneIn = 200;
  const auto AreSame = [](RunWeight A, RunWeight B) {
    const auto [Less, More] = std::minmax(A.Period, B.Period);
    return More - Less <= More / OneIn &&
           std::max(A.Samples, B.Samples) - std::min(A.Samples, B.Samples) <=
               A.Samples / OneIn;
  };
  std::ranges::stable_sort(Rows, std::greater(),
                           [](const auto &Row) { return Row.second; });
  std::vector<size_t> Distinct;
  double Sum = 0;
  for (const auto &[Index, Size] : Rows) {
    const auto Near =
        std::span(Distinct).last(std::min(Compared, Distinct.size()));
    if (std::ranges::none_of(Near, [&, Index = Index](size_t Other) {
          return std::ranges::equal(Costs.Rows[Index], Costs.Rows[Other],
                                    AreSame);
        })) {
      Distinct.push_back(Index);
      Sum += Size;
    }
  }
  return Sum;
}

// Bonferroni's correction, with the risk dealt out by size, so that a heavy row
// is tested as sharply among a hundred light ones as among ten like itself.
TestResults Tester::test() const {
  std::vector<SizedRow> Tested, AtRisk;
  double AllSizes = 0;
  for (size_t I = 0; I < Costs.Rows.size(); ++I) {
    const double Old = percentOfTotal(Costs.Rows[I], Baseline);
    const double New = percentOfTotal(Costs.Rows[I], Candidate);
    // A chance difference is what lifts a light row over the limit, so the rows
    // that another split would have lifted take their part of the risk too.
    if (Old + New >= Settings.PercentLimit) {
      AllSizes += Old + New;
      AtRisk.emplace_back(I, Old + New);
    }
    if (Old + New > 0 && std::max(Old, New) >= Settings.PercentLimit)
      Tested.emplace_back(I, Old + New);
  }

  if (Costs.RowsOverlap)
    AllSizes = distinctSizes(Costs, std::move(AtRisk));
  const double Risk = 1 - Settings.Confidence / 100;
  const std::optional<double> UsualPart = usualPartOfNoise(Tested);
  TestResults Results;
  const bool IsAlwaysAll =
      std::equal(Costs.Total.begin(), Costs.Total.end(), Costs.Whole.begin(),
                 [](RunWeight A, RunWeight B) {
                   return A.Period != 0 && A.Period == B.Period;
                 });
  Results.Total = Settings.Shares && IsAlwaysAll
                      ? Estimate{.Baseline = 100, .Candidate = 100}
                      : estimate(Costs.Total, UsualPart,
                                 Risk * TotalsPartOfRisk, /*WithAdvice=*/true);
  const double RiskOfRows = Risk * (1 - TotalsPartOfRisk);
  Results.Rows.reserve(Tested.size());
  for (const auto &[Index, Size] : Tested)
    Results.Rows.push_back(
        {Index, estimate(Costs.Rows[Index], UsualPart,
                         RiskOfRows * Size / AllSizes, /*WithAdvice=*/false)});
  // Of the rows, only the largest in doubt is worth advice.
  std::optional<size_t> Largest;
  for (size_t I = 0; I < Tested.size(); ++I)
    if (!Results.Rows[I].Result.IsConclusive &&
        (!Largest || Tested[I].second > Tested[*Largest].second))
      Largest = I;
  if (Largest) {
    const auto &[Index, Size] = Tested[*Largest];
    Results.RunsForLargestRow =
        estimate(Costs.Rows[Index], UsualPart, RiskOfRows * Size / AllSizes,
                 /*WithAdvice=*/true)
            .RunsNeeded;
  }
  return Results;
}

} // namespace

TestResults testChanges(const CostMatrix &Costs, const TestSettings &Settings) {
  return Tester(Costs, Settings).test();
}

} // namespace llperf
