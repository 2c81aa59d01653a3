#include "Diff/Render.h"
#include "Diff/Wording.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>

namespace llperf {

using namespace wording;

static std::string jsonNumber(double Number) {
  return std::isfinite(Number) ? unrounded(Number) : "null";
}

static void writeJsonEstimate(llvm::raw_ostream &Out, const Estimate &Result) {
  Out << "\"baseline\": " << jsonNumber(Result.Baseline)
      << ", \"candidate\": " << jsonNumber(Result.Candidate)
      << ", \"change\": " << jsonNumber(Result.Change)
      << ", \"low\": " << jsonNumber(Result.Low)
      << ", \"high\": " << jsonNumber(Result.High) << ", \"verdict\": \""
      << wordFor(Result.Outcome) << '"';
}

static std::string jsonList(const std::vector<std::string> &Texts) {
  return "[" + llvm::join(llvm::map_range(Texts, jsonString), ", ") + "]";
}

void writeDiffJson(llvm::raw_ostream &Out, const Comparison &Diff) {
  const DiffSettings &Settings = Diff.Settings;
  std::vector<std::string_view> Members{"baseline", "candidate", "change",
                                        "low",      "high",      "verdict"};
  for (const KeyPtr &Key : Diff.Keys)
    Members.push_back(Key->Name);
  Out << "{\"event\": " << jsonString(Diff.Event) << ", \"unit\": \""
      << (Settings.Shares ? "percent" : "period")
      << "\", \"children\": " << (Diff.Children ? "true" : "false")
      << ",\n \"confidence\": " << unrounded(Settings.Confidence)
      << ", \"threshold\": " << unrounded(Settings.Threshold)
      << ", \"sampling_error_only\": "
      << (Diff.coversOnlySampling() ? "true" : "false")
      << ", \"untested_rows\": " << Diff.UntestedRows
      << ",\n \"baseline_runs\": " << jsonList(Diff.Baseline.Paths)
      << ",\n \"candidate_runs\": " << jsonList(Diff.Candidate.Paths)
      << ",\n \"renamed\": {";
  llvm::ListSeparator Comma;
  for (const auto &[Old, New] : Diff.Renamed)
    Out << Comma << jsonString(Old) << ": " << jsonString(New);
  Out << "},\n \"total\": {";
  writeJsonEstimate(Out, Diff.Total);
  Out << "},\n \"rows\": [";
  for (const ComparedRow &Row : Diff.Rows) {
    Out << (&Row == Diff.Rows.data() ? "\n  {" : ",\n  {");
    for (const auto [Key, Cell] : llvm::zip(Diff.Keys, Row.Cells))
      Out << jsonString(Key->nameAmong(Members)) << ": " << jsonString(Cell)
          << ", ";
    writeJsonEstimate(Out, Row.Result);
    Out << '}';
  }
  Out << "]}\n";
}

} // namespace llperf
