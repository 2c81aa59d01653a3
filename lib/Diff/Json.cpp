#include "Diff/Render.h"
#include "Diff/Wording.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

static void writeEstimate(JsonWriter &Json, const Estimate &Result) {
  Json.member("baseline", Result.Baseline);
  Json.member("candidate", Result.Candidate);
  Json.member("change", Result.Change);
  Json.member("low", Result.Low).member("high", Result.High);
  Json.member("verdict", wording::wordFor(Result.Outcome));
  Json.member("conclusive", Result.IsConclusive);
}

void writeDiffJson(llvm::raw_ostream &Out, const Comparison &Diff,
                   const Diagnostics &Diags) {
  const DiffSettings &Settings = Diff.Settings;
  std::vector<std::string_view> Members{"baseline",   "candidate", "change",
                                        "low",        "high",      "verdict",
                                        "conclusive", "moved"};
  for (const KeyPtr &Key : Diff.Keys)
    Members.push_back(Key->Name);
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.beginObject().member("event", Diff.Event);
  Json.member("unit", Settings.Shares        ? "percent"
                      : Diff.Candidate.Times ? "period_per_second"
                                             : "period");
  if (Diff.Baseline.Times && Diff.Candidate.Times) {
    Json.member("baseline_seconds",
                double(lengthOf(*Diff.Baseline.Times)) / 1e9);
    Json.member("candidate_seconds",
                double(lengthOf(*Diff.Candidate.Times)) / 1e9);
  }
  Json.member("children", Diff.Children);
  Json.lineBreak(1).member("confidence", Settings.Confidence);
  Json.member("threshold", Settings.Threshold);
  Json.member("sampling_error_only", Diff.coversOnlySampling());
  Json.member("untested_rows", Diff.UntestedRows);
  Json.lineBreak(1).key("baseline_runs").array(Diff.Baseline.Paths);
  Json.lineBreak(1).key("candidate_runs").array(Diff.Candidate.Paths);
  Json.lineBreak(1).key("renamed").object([&] {
    for (const auto &[Old, New] : Diff.Renamed)
      Json.escapedKey(Old).value(New);
  });
  Json.lineBreak(1).key("total");
  Json.object([&] {
    writeEstimate(Json, Diff.Total);
    if (Diff.Total.RunsNeeded != 0 && !Diff.Candidate.Times)
      Json.member("runs_needed", Diff.Total.RunsNeeded);
  });
  Json.lineBreak(1).key("rows").objectLines(2, Diff.Rows, [&](const auto &Row) {
    for (const auto [Key, Cell] : llvm::zip(Diff.Keys, Row.Cells))
      Json.escapedKey(Key->nameAmong(Members)).value(Cell);
    writeEstimate(Json, Row.Result);
    if (!Row.MovedIn.empty())
      Json.member("moved", true);
  });
  Diags.writeTo(Json.lineBreak(1));
  Json.endObject().endLine();
  Out << Text;
}

} // namespace llperf
