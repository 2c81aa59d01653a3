#include "Diff/Wording.h"

#include "Support/Counted.h"
#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace llperf::wording {

const char *wordFor(Verdict Outcome) {
  return std::array{"slower", "faster", "same"}[static_cast<size_t>(Outcome)];
}

static std::string costText(double Cost, const Comparison &Diff) {
  if (Diff.Settings.Shares)
    return printed("%.2f%%", Cost);
  // The same unit all down a column, chosen by the total.
  const double Largest = std::max(Diff.Total.Baseline, Diff.Total.Candidate);
  if (Diff.IsTime)
    return Largest >= 1e10 ? printed("%.2f s", Cost / 1e9)
                           : printed("%.2f ms", Cost / 1e6);
  if (Largest >= 1e10)
    return printed("%.2f G", Cost / 1e9);
  return Largest >= 1e7 ? printed("%.2f M", Cost / 1e6) : printed("%.1f", Cost);
}

static std::string changeText(double Change, const char *Unbounded) {
  return std::isinf(Change) ? Unbounded : printed("%+.1f%%", Change);
}

Cells headings(const Comparison &Diff, Escape Name) {
  Cells Line{"Baseline", "Candidate", "Change", "Low", "High", "Verdict"};
  for (const KeyPtr &Key : Diff.Keys) {
    const bool MatchesByName = Key->Name == "pid" || Key->Name == "tgid";
    Line.push_back(Key->isField()  ? Name(Key->Heading)
                   : MatchesByName ? "Command"
                                   : Key->Heading);
  }
  return Line;
}

static Cells measured(const Estimate &Result, const Comparison &Diff) {
  return {costText(Result.Baseline, Diff),  costText(Result.Candidate, Diff),
          changeText(Result.Change, "new"), changeText(Result.Low, "+inf"),
          changeText(Result.High, "+inf"),  wordFor(Result.Outcome)};
}

Cells totalCells(const Comparison &Diff) {
  Cells Line = measured(Diff.Total, Diff);
  Line.emplace_back("[total]");
  Line.resize(FirstKeyColumn + Diff.Keys.size());
  return Line;
}

Cells rowCells(const ComparedRow &Row, const Comparison &Diff, Escape Name) {
  Cells Line = measured(Row.Result, Diff);
  for (const std::string &Cell : Row.Cells)
    Line.push_back(Name(Cell));
  return Line;
}

static std::string thresholdText(const Comparison &Diff) {
  const double Threshold = Diff.Settings.Threshold;
  return Threshold == 0 ? "" : printed(" by more than %g%%", Threshold);
}

std::string describeOutcome(const Comparison &Diff, Verdict Outcome) {
  const size_t Rows =
      Diff.count(Outcome) -
      (Diff.Settings.IgnoresMoves ? Diff.countMoved(Outcome) : 0);
  const bool Total = Diff.Total.Outcome == Outcome;
  if (Rows == 0 && !Total)
    return "";
  return std::string(Total ? "The total" : "") +
         (Total && Rows != 0 ? " and " : "") +
         (Rows != 0 ? counted(Rows, "row") : "") +
         (Rows + Total == 1 ? " is " : " are ") + wordFor(Outcome) +
         thresholdText(Diff);
}

std::string conclusion(const Comparison &Diff) {
  std::string Text;
  for (const Verdict Outcome : {Verdict::Slower, Verdict::Faster})
    if (const std::string Part = describeOutcome(Diff, Outcome); !Part.empty())
      Text += (Text.empty() ? "" : " ") + Part + ".";
  if (Diff.Candidate.Times && Diff.Total.Outcome == Verdict::Faster &&
      !Diff.HasWaits)
    Text +=
        " That may be a stall, in which less ran; --measure=wall shows what "
        "was waited for.";
  if (!Text.empty())
    return Text;
  const bool SomeMoved = Diff.count(Verdict::Same) != Diff.Rows.size();
  return (SomeMoved ? "Apart from moves, nothing" : "Nothing") +
         (" is shown to have changed" + thresholdText(Diff) + ".");
}

/// What more runs, or for two parts of one recording more samples, would do.
static std::string adviceText(unsigned Runs, const Comparison &Diff,
                              const char *Aim) {
  if (Diff.Candidate.Times)
    return " A longer time, or a higher rate of sampling, would help.";
  if (Runs == 0)
    return " Not even " + std::to_string(Estimate::MostRunsAdvised) +
           " runs a side like these would " + Aim + ".";
  // One run a side shows no noise between runs, and two show little.
  constexpr unsigned FewestOfUse = 3;
  return Diff.coversOnlySampling()
             ? " At least " + std::to_string(std::max(Runs, FewestOfUse)) +
                   " runs a side would be needed to " + Aim + "."
             : " About " + std::to_string(Runs) + " runs a side would " + Aim +
                   ".";
}

std::string totalDoubt(const Comparison &Diff) {
  const Estimate &Total = Diff.Total;
  if (Total.IsConclusive)
    return "";
  return std::string(Diff.Candidate.Times ? "The samples" : "The runs") +
         " cannot tell whether the total " +
         (Diff.Settings.HasThreshold ? "is slower" : "changed") +
         printed(" by more than %g%%", Diff.Settings.margin()) +
         (std::isinf(Total.High)
              ? ": they set no upper bound."
              : ": the change is between " + changeText(Total.Low, "") +
                    " and " + changeText(Total.High, "") + ".") +
         adviceText(Total.RunsNeeded, Diff, "tell");
}

std::vector<std::string> reservations(const Comparison &Diff, Escape Name) {
  std::vector<std::string> Notes;
  if (!Diff.Total.IsConclusive)
    Notes.push_back(totalDoubt(Diff));
  const size_t InDoubt = llvm::count_if(Diff.Rows, [](const ComparedRow &Row) {
    return !Row.Result.IsConclusive;
  });
  if (InDoubt != 0)
    Notes.push_back(
        counted(InDoubt, "row") + (InDoubt == 1 ? " reads" : " read") +
        " \"same\", but may " +
        (Diff.Settings.HasThreshold ? "be slower" : "have changed") +
        printed(" by more than %g%%.", Diff.Settings.margin()) +
        (Diff.Total.IsConclusive
             ? adviceText(Diff.RunsForLargestRow, Diff,
                          InDoubt == 1 ? "settle it" : "settle the largest")
             : ""));

  std::map<std::string, size_t> Moves;
  for (const ComparedRow &Row : Diff.Rows)
    if (!Row.MovedIn.empty())
      ++Moves[Row.MovedIn];
  for (const auto &[Where, Rows] : Moves)
    Notes.push_back("Cost seems only to have moved within " + Name(Where) +
                    ", as when lines shift or inlining changes: some rows lost "
                    "about what others gained. That explains " +
                    counted(Rows, "row") + ".");
  if (!Moves.empty() && Diff.Settings.HasThreshold &&
      !Diff.Settings.IgnoresMoves)
    Notes.emplace_back("With --ignore-moves, the gate passes such rows.");
  return Notes;
}

std::vector<std::string> notes(const Comparison &Diff, Escape Name) {
  const auto SideText = [](const ComparedSide &Of) {
    return (Of.Times ? secondsText(lengthOf(*Of.Times))
                     : counted(Of.Paths.size(), "run")) +
           ", " + counted(Of.Samples, "sample");
  };
  const std::optional<Intervals> &During = Diff.Candidate.Times;
  std::vector<std::string> Notes{
      (Diff.Settings.Shares ? "Share of "
       : During             ? "Cost per second in "
                            : "Cost per run in ") +
          Name(Diff.Event) + (Diff.Children ? ", with callees" : "") +
          ". Baseline: " + SideText(Diff.Baseline) +
          ". Candidate: " + SideText(Diff.Candidate) + ".",
      "With " + unrounded(Diff.Settings.Confidence) +
          "% confidence, every change lies between its Low and High."};
  if (During)
    Notes.push_back("The candidate is " + rangesText(roundedInwards(*During)) +
                    ", and the baseline is the rest of the recording. The "
                    "intervals cover sampling error only.");
  else if (Diff.coversOnlySampling())
    Notes.emplace_back("With one run a side, that covers sampling error only, "
                       "not the noise between runs.");
  else if (Diff.Baseline.Paths.size() == 1 || Diff.Candidate.Paths.size() == 1)
    Notes.emplace_back(
        "The side with one run is taken to be as noisy as the other.");
  for (const auto &[Old, New] : Diff.Renamed)
    Notes.push_back(Name(Old) + " is compared as " + Name(New) + ".");
  if (Diff.UntestedRows != 0)
    Notes.push_back("Not tested: " + counted(Diff.UntestedRows, "row") +
                    printed(" under %g%% on both sides (--percent-limit).",
                            Diff.Settings.PercentLimit));
  return Notes;
}

} // namespace llperf::wording
