#include "DiffOptions.h"

#include "Common/Selection.h"

#include "llvm/ADT/STLExtras.h"

#include <optional>

using llvm::StringRef;

namespace llperf {
namespace {

llvm::Error parseKeys(StringRef Text, FieldList &Keys) {
  StringRef More = Text.trim();
  const std::string All =
      More.consume_front("+") ? "dso,sym," + More.str() : Text.str();
  return parseFields(All).moveInto(Keys);
}

void addRunOptions(CommandLine &Line, DiffOptions &Options) {
  Line.group("Runs");
  Line.positionals(Options.Pair);
  Line.multiValue("--baseline", "FILE", Options.Baseline,
                  "The runs before the change, a recording or saved profile "
                  "for each");
  Line.multiValue("--candidate", "FILE", Options.Candidate,
                  "The runs after it");
  Line.multiValue("-i,--input", "FILE", Options.Pair,
                  "OLD and NEW; one may be -, standard input (default: "
                  "perf.data.old perf.data)");
  Line.option(
      "--during", "RANGE",
      [&Options](const std::string &Value) {
        return parseTimes(Value, Options.During);
      },
      "Compare this time of one recording with the rest of it, as cost per "
      "second; written as for --time, such as +2,+3.5");
  Line.addedLater("--during");
}

void addRowOptions(CommandLine &Line, DiffOptions &Options) {
  ReportOptions &Rows = Options.Rows;
  llvm::cantFail(parseKeys("+", Rows.Sort));
  Line.group("Rows");
  Line.option(
      "-s,--sort", "KEYS",
      [&Rows](const std::string &Value) { return parseKeys(Value, Rows.Sort); },
      "What tells rows apart, as in perf-hist (default: dso,sym; +KEY adds to "
      "that)");
  Line.negatable("--children", Rows.Children,
                 "Compare what is spent under each function (default: no)");
  Line.flag("--shares", Options.Tests.Shares,
            "Compare percentages, for runs that did different amounts of work");
  Line.option("--percentage", "KIND",
              CommandLine::oneOf(Options.Tests.Relative,
                                 {{"absolute", false}, {"relative", true}}),
              "absolute (the default): --shares are of all samples; relative: "
              "of those that the filters keep");
  Line.flag("--full-source-path", Rows.FullSourcePaths,
            "Match source files with their folders");
}

void addTestOptions(CommandLine &Line, DiffOptions &Options) {
  Line.group("Verdicts");
  Line.option(
      "--fail-above", "PCT",
      [&Options](StringRef Value) -> llvm::Error {
        const std::optional<double> Number = parsePercent(Value);
        if (!Number)
          return makeError("'" + Value + "' is not a percentage, such as 5%");
        Options.Tests.Threshold = *Number;
        Options.Tests.HasThreshold = true;
        return llvm::Error::success();
      },
      "Exit with status 3 when a row or the total is surely slower by more "
      "than this");
  Line.flag("--fail-inconclusive", Options.FailsInconclusive,
            "Also when the runs cannot rule out a total beyond --fail-above");
  Line.flag(
      "--ignore-moves", Options.Tests.IgnoresMoves,
      "But not for a row whose cost only moved there, as when lines shift or "
      "a function is no longer inlined");
  Line.addedLater("--fail-inconclusive,--ignore-moves");
  Line.option(
      "--confidence", "PCT",
      [&Options](StringRef Value) -> llvm::Error {
        const double Number = parsePercent(Value).value_or(0);
        if (Number < 50 || Number >= 100)
          return makeError("'" + Value +
                           "' is not a percentage from 50 to under 100, such "
                           "as 99%");
        Options.Tests.Confidence = Number;
        return llvm::Error::success();
      },
      "How sure it is that all the intervals hold (default: 95%)");
  Line.percentage("--percent-limit", Options.Tests.PercentLimit,
                  "Do not test rows below this share on both sides (default: "
                  "1%)");
}

} // namespace

void addDiffOptions(CommandLine &Line, DiffOptions &Options) {
  addRunOptions(Line, Options);
  addRowOptions(Line, Options);
  addTestOptions(Line, Options);
  Line.group("Output");
  Line.option("--format", "NAME",
              CommandLine::oneOf(Options.Format,
                                 {{"text", DiffFormat::Text},
                                  {"json", DiffFormat::Json},
                                  {"markdown", DiffFormat::Markdown},
                                  {"flamegraph", DiffFormat::FlameGraph}}),
              "text (the default), json, markdown for a pull request, or "
              "flamegraph: one HTML file, coloured by change");
  Line.unsupported("-t,--field-separator", "use --format=json");
  Line.unsupported("-b,--baseline-only,--compute,-F,--formula,-p,--period,"
                   "--order,--cycles-hist,--stream,-D,--dump-raw-trace,"
                   "-m,--modules",
                   "use perf diff");
  Line.example("perf-diff", "What changed between the last two recordings");
  Line.example(
      "perf-diff --baseline old-*.data --candidate new-*.data --fail-above 5%",
      "Fail when something is surely more than 5% slower");
  Line.example("perf-diff perf.data --during +2,+3",
               "What was different in one second");
  Line.example("perf-diff old.data new.data --format=flamegraph -o diff.html",
               "See which stacks grew");
}

llvm::Error checkKeysMatch(const FieldList &Keys) {
  for (const Field &Column : Keys.Fields) {
    if (!Column.Key)
      return makeError("--sort: '" + StringRef(Column.Amount->Name) +
                       "' is a measure, and rows are matched by keys");
    if (Column.Key->Needs == Recorded::Time)
      return makeError("--sort: times never match between runs; select a part "
                       "of each with --time");
    if (Column.Key->Accesses.AddressMask != 0)
      return makeError("--sort: addresses never match between runs; use "
                       "variable or symbol_daddr");
  }
  return llvm::Error::success();
}

llvm::Error settleSides(DiffOptions &Options) {
  std::vector<std::string> &Pair = Options.Pair;
  if (!Options.During.empty()) {
    if (Pair.size() > 1 || !Options.Baseline.empty() ||
        !Options.Candidate.empty())
      return makeError(
          "--during compares two parts of one recording; to compare "
          "a part of each of several, use --time");
    Options.Candidate = {Pair.empty() ? "perf.data" : Pair.front()};
    return llvm::Error::success();
  }
  if (Options.Baseline.empty() != Options.Candidate.empty())
    return makeError("--baseline and --candidate are needed together");
  if (!Options.Baseline.empty() && !Pair.empty())
    return makeError("'" + Pair.front() +
                     "' is on neither side; put it after --baseline or "
                     "--candidate");
  if (Pair.size() > 2)
    return makeError("more than two files are given; for several runs a side, "
                     "use --baseline FILE... --candidate FILE...");
  if (Options.Baseline.empty()) {
    // As in perf, a lone file is the new one.
    Options.Baseline = {Pair.size() == 2 ? Pair.front() : "perf.data.old"};
    Options.Candidate = {Pair.empty() ? "perf.data" : Pair.back()};
  }
  if (llvm::count(Options.Baseline, "-") + llvm::count(Options.Candidate, "-") >
      1)
    return makeError("standard input can be read only once");
  return llvm::Error::success();
}

} // namespace llperf
