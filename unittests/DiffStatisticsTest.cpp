// The simulations behind the rates in docs/perf-diff.md. Run with -s to see
// them.
#include "Testing.h"

#include "Diff/Distributions.h"
#include "Diff/Statistics.h"

#include <algorithm>
#include <cmath>
#include <random>

using namespace llperf;

namespace {

/// A program and how it is measured.
struct Experiment {
  /// Of the baseline's time. The first row is the one that may slow down.
  std::vector<double> Shares;
  size_t BaselineRuns = 5, CandidateRuns = 5;
  double Samples = 50'000;
  /// Between runs: in each row apart, and in all rows together.
  double RowNoise = 0.02, MachineNoise = 0;
  /// How many times as noisy the candidate is, and as densely sampled.
  double NoiseRatio = 1, RateRatio = 1;
  double Slowdown = 0;
  TestSettings Settings;
  /// With callees: how many rows hold the samples of each, as its callers.
  size_t Callers = 0;
};

/// One row with a tenth of the time, and Others that share the rest equally.
std::vector<double> aTenthAmong(size_t Others) {
  std::vector<double> Shares(Others + 1, 0.9 / Others);
  Shares.front() = 0.1;
  return Shares;
}

CostMatrix simulate(const Experiment &Plan, std::mt19937_64 &Random) {
  const size_t Runs = Plan.BaselineRuns + Plan.CandidateRuns;
  CostMatrix Costs{.BaselineRuns = Plan.BaselineRuns,
                   .Total = RunWeights(Runs),
                   .Rows = {Plan.Shares.size(), RunWeights(Runs)}};
  std::normal_distribution<double> Normal;
  for (size_t Run = 0; Run < Runs; ++Run) {
    const bool IsNew = Run >= Plan.BaselineRuns;
    const double Rate = IsNew ? Plan.RateRatio : 1;
    const double Noise = IsNew ? Plan.NoiseRatio : 1;
    const double Machine = Plan.MachineNoise * Normal(Random);
    for (size_t Row = 0; Row < Plan.Shares.size(); ++Row) {
      const double Time =
          Plan.Shares[Row] * (IsNew && Row == 0 ? 1 + Plan.Slowdown : 1) *
          std::exp(Noise * (Machine + Plan.RowNoise * Normal(Random)));
      const auto Samples = std::poisson_distribution<uint64_t>(
          Time * Plan.Samples * Rate)(Random);
      Costs.Rows[Row][Run] = {Samples,
                              Samples * static_cast<uint64_t>(100'000 / Rate)};
      Costs.Total[Run] += Costs.Rows[Row][Run];
    }
  }
  Costs.RowsOverlap = Plan.Callers != 0;
  for (size_t Row = 0; Row < Plan.Shares.size() * Plan.Callers; ++Row)
    Costs.Rows.push_back(RunWeights(Costs.Rows[Row]));
  Costs.Recorded = Costs.Whole = Costs.Total;
  return Costs;
}

/// Percentages of the trials.
struct Rates {
  /// Something is slower; the first row is; some interval misses the truth.
  double Tripped = 0, Found = 0, Missed = 0;
};

Rates measure(const Experiment &Plan, int Trials = 2000) {
  std::mt19937_64 Random(1);
  Rates Counts;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const TestResults Results =
        testChanges(simulate(Plan, Random), Plan.Settings);
    bool Tripped = false, Missed = false;
    const auto Judge = [&](const Estimate &Result, double Truth) {
      Tripped |= Result.Outcome == Verdict::Slower;
      Missed |= 100 * Truth < Result.Low || 100 * Truth > Result.High;
    };
    Judge(Results.Total, Plan.Slowdown * Plan.Shares.front());
    for (const auto &[Index, Result] : Results.Rows) {
      Judge(Result, Index % Plan.Shares.size() == 0 ? Plan.Slowdown : 0);
      Counts.Found += Index == 0 && Result.Outcome == Verdict::Slower;
    }
    Counts.Tripped += Tripped;
    Counts.Missed += Missed;
  }
  return {100 * Counts.Tripped / Trials, 100 * Counts.Found / Trials,
          100 * Counts.Missed / Trials};
}

/// A table whose total is its one row, with a period of 1.
Estimate estimateOne(const std::vector<uint64_t> &Baseline,
                     const std::vector<uint64_t> &Candidate) {
  CostMatrix Costs{.BaselineRuns = Baseline.size()};
  for (const auto *Side : {&Baseline, &Candidate})
    for (const uint64_t Samples : *Side) {
      Costs.Total.push_back({Samples, Samples});
      Costs.Recorded.push_back({Samples + 1, Samples + 1});
    }
  Costs.Whole = Costs.Recorded;
  // The total gets a tenth of the risk, so its interval is one of 95%.
  return testChanges(Costs, {.Confidence = 50}).Total;
}

} // namespace

TEST_CASE("Diff: equal sides trip the gate no more often than promised",
          "[simulation]") {
  const std::vector<double> Ten = aTenthAmong(9);
  const auto [Name, Plan] = GENERATE_REF(table<const char *, Experiment>(
      {{"10 rows", {Ten}},
       {"81 rows", {aTenthAmong(80)}},
       {"noise in the whole machine",
        {.Shares = Ten, .RowNoise = 0, .MachineNoise = 0.02}},
       {"20% noise", {.Shares = Ten, .RowNoise = 0.2}},
       {"2 runs a side", {Ten, 2, 2}},
       {"10 runs against 2", {Ten, 10, 2}},
       {"5 runs against 1", {Ten, 5, 1}},
       {"a tenth of the sampling rate", {.Shares = Ten, .RateRatio = 0.1}},
       {"shares", {.Shares = Ten, .Settings = {.Shares = true}}},
       {"each row under 8 callers", {.Shares = Ten, .Callers = 8}},
       {"one run a side, no noise", {Ten, 1, 1, 50'000, 0}},
       {"one short run a side, many rows near the limit",
        {aTenthAmong(180), 1, 1, 1000, 0}}}));
  const Rates Result = measure(Plan);
  INFO(Name);
  CHECK(Result.Tripped <= 5);
  // An exact interval misses 5%, which these trials measure to within a point.
  CHECK(Result.Missed <= 6);
}

TEST_CASE("Diff: intervals hold when one side is five times as noisy",
          "[simulation]") {
  const std::vector<double> Ten = aTenthAmong(9);
  const auto [Name, Plan] = GENERATE_REF(table<const char *, Experiment>(
      {{"the candidate", {.Shares = Ten, .NoiseRatio = 5}},
       {"the baseline", {.Shares = Ten, .RowNoise = 0.1, .NoiseRatio = 0.2}}}));
  const Rates Result = measure(Plan, 10'000);
  INFO(Name);
  CHECK(Result.Tripped <= 5);
  CHECK(Result.Missed <= 5);
}

TEST_CASE("Diff: a 10% slowdown of a tenth of the time is found",
          "[simulation]") {
  const auto [Name, Unchanged] = GENERATE(table<const char *, Experiment>(
      {{"10 rows", {aTenthAmong(9)}},
       {"81 rows", {aTenthAmong(80)}},
       {"noise in the whole machine",
        {.Shares = aTenthAmong(9), .RowNoise = 0, .MachineNoise = 0.02}}}));
  Experiment Plan = Unchanged;
  Plan.Slowdown = 0.1;
  const Rates Result = measure(Plan);
  INFO(Name);
  CHECK(Result.Found >= 90);
  CHECK(Result.Missed <= 5);
}

TEST_CASE("Diff: one run a side cannot see the noise between runs") {
  CHECK(measure({aTenthAmong(9), 1, 1}).Tripped > 5);
}

TEST_CASE("Diff: one run a side gives the exact interval for a rate ratio") {
  // The odds at which 23 of 34 lies in a tail of 2.5%, by summing the binomial.
  const Estimate Result = estimateOne({11}, {23});
  CHECK(Result.Low == Approx(-2.084173));
  CHECK(Result.High == Approx(375.0979));
}

TEST_CASE("Diff: runs that agree exactly still have sampling error") {
  const Estimate Result = estimateOne({100, 100, 100}, {101, 101, 101});
  CHECK(Result.Outcome == Verdict::Same);
  CHECK(Result.High == Approx(estimateOne({300}, {303}).High));
}

TEST_CASE("Diff: a steady baseline leaves Student's interval of the other") {
  // The standard error is 100 / sqrt(3), and t(2 degrees, 97.5%) is 4.30265.
  const Estimate Result = estimateOne({1000, 1000, 1000}, {1400, 1500, 1600});
  CHECK(Result.Low == Approx(50 - 43.0265 / std::sqrt(3)));
  CHECK(Result.High == Approx(50 + 43.0265 / std::sqrt(3)));
}

TEST_CASE("Diff: a row on one side only has an open interval") {
  const Estimate Come = estimateOne({0, 0, 0}, {100, 110, 90});
  CHECK(Come.Outcome == Verdict::Slower);
  CHECK(std::isinf(Come.High));
  const Estimate Gone = estimateOne({100, 110, 90}, {0, 0, 0});
  CHECK(Gone.Outcome == Verdict::Faster);
  CHECK(Gone.Low == -100);
  CHECK(estimateOne({0}, {2}).Outcome == Verdict::Same);
  CHECK(estimateOne({0, 0, 0}, {0, 500, 0}).Outcome == Verdict::Same);
}

TEST_CASE("Diff: swapping the sides inverts the interval") {
  std::mt19937_64 Random(2);
  const auto Draw = [&] {
    std::vector<uint64_t> Runs(1 + Random() % 4);
    const uint64_t Size = uint64_t{1} << Random() % 30;
    for (uint64_t &Samples : Runs)
      Samples = Size - 1 + Random() % (1 + Size / 8);
    return Runs;
  };
  for (int Trial = 0; Trial < 500; ++Trial) {
    const std::vector<uint64_t> A = Draw(), B = Draw();
    const Estimate Forth = estimateOne(A, B), Back = estimateOne(B, A);
    REQUIRE(Forth.Low <= Forth.Change);
    REQUIRE(Forth.Change <= Forth.High);
    REQUIRE(1 + Forth.Low / 100 ==
            Approx(1 / (1 + Back.High / 100)).margin(1e-12));
  }
}

TEST_CASE("Diff: quantiles match their closed forms, however extreme") {
  const double Tail = GENERATE(0.2, 1e-3, 1e-16, 1e-40);
  CHECK(studentBound(1, Tail) == Approx(1 / std::tan(M_PI * Tail)));
  CHECK(studentBound(2, Tail) ==
        Approx((1 - 2 * Tail) / std::sqrt(2 * Tail * (1 - Tail))));
  for (const double Count : {1.0, 7.5, 1e5, 1e9, 1e13, 1.8e19}) {
    CHECK(Count * betaOddsBound(1, Count, Tail) ==
          Approx(Count * std::expm1(-std::log(Tail) / Count)));
    CHECK(betaOddsBound(Count, 1, Tail) ==
          Approx(1 / std::expm1(-std::log1p(-Tail) / Count)));
    // The exact bound and the approximate one meet.
    CHECK(betaOddsBound(1e5 - 1e-3, 1e5 + Count, Tail) /
              betaOddsBound(1e5, 1e5 + Count, Tail) ==
          Approx(1));
  }
}

TEST_CASE("Diff: callers that hold the same samples do not blunt the test",
          "[simulation]") {
  Experiment Plan{.Shares = aTenthAmong(9), .Slowdown = 0.1};
  const double Alone = measure(Plan).Found;
  Plan.Callers = 8;
  CHECK(measure(Plan).Found >= Alone - 1);
}
