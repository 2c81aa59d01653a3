// perf-query: a fleet's profiles, selected and added up by an SQL engine.
#include "Common/Labels.h"
#include "Common/Tool.h"
#include "Fleet/Dates.h"
#include "Fleet/Jobs.h"
#include "Profile/Saved.h"

#include <ctime>

using namespace llperf;
using namespace llperf::fleet;

namespace {

struct QueryOptions {
  std::string From;
  Selection Wanted;
  EngineKind Engine = EngineKind::DuckDb;
  bool PrintsSql = false, Compacts = false;
};

CommandLine::Handler dateInto(std::optional<int64_t> &Target) {
  return [&Target](const std::string &Text) {
    return parseDate(Text, std::time(nullptr) * 1'000'000).moveInto(Target);
  };
}

void addOptions(CommandLine &Line, QueryOptions &Chosen) {
  Selection &Wanted = Chosen.Wanted;
  Line.group("Selection");
  Line.option("--from", "DIR", Chosen.From,
              "The store that perf-export --format=tables has added to");
  Line.option(
      "--label", "KEY=VALUE",
      labelHandler([&Wanted](const std::string &Key, const std::string &Value) {
        Wanted.Labelled[Key].insert(Value);
        return llvm::Error::success();
      }),
      "Only profiles with this label; repeatable. Of several values for one "
      "key, any will do");
  Line.option("--since", "TIME", dateInto(Wanted.Since),
              "Only profiles that began then or later: 2026-12-01 or "
              "2026-12-01T14:30 in UTC, or 2h for two hours ago");
  Line.option("--until", "TIME", dateInto(Wanted.Until),
              "Only profiles that began before then");
  Line.repeatable("--sql-where", "SQL", Wanted.Conditions,
                  "Only profiles for which this holds, such as "
                  "\"labels['host'] LIKE 'web%'\"; "
                  "repeatable");
  Line.option("--split-by", "KEY", Wanted.SplitBy,
              "Add up each value of this label apart, for perf-hist -s input");
  Line.group("Engine");
  Line.option(
      "--engine", "NAME",
      CommandLine::oneOf(Chosen.Engine, {{"duckdb", EngineKind::DuckDb},
                                         {"spark", EngineKind::Spark}}),
      "duckdb (the default) or spark; `duckdb` or `spark-sql` must be on PATH");
  Line.flag("--print-sql", Chosen.PrintsSql,
            "Show the script, and run nothing");
  Line.flag("--compact", Chosen.Compacts,
            "Rewrite what was added as Parquet, which is smaller and faster to "
            "query");
  Line.example(
      "perf-query --from store --label service=api --since 1h | perf-hist",
      "Where one service's time went in the last hour");
  Line.example(
      "perf-query --from store --split-by host | perf-hist -s host,sym",
      "The same for each host");
  Line.example("perf-query --from store --compact",
               "Run this every hour or so");
}

void checkCombination(const QueryOptions &Chosen, Tool &Self) {
  const Selection &Wanted = Chosen.Wanted;
  if (Chosen.From.empty())
    Self.failUsage("name a store with --from");
  if (Wanted.Since && Wanted.Until && *Wanted.Since >= *Wanted.Until)
    Self.failUsage("--until must be later than --since; a date alone means the "
                   "midnight that begins it");
  if (Chosen.Compacts &&
      (!Wanted.Labelled.empty() || !Wanted.Conditions.empty() ||
       !Wanted.SplitBy.empty() ||
       (!Chosen.PrintsSql && !Self.outputPath().empty())))
    Self.failUsage("--compact rewrites whole days in place, so it takes no "
                   "--label, --sql-where, --split-by or -o");
  if (!Chosen.Compacts && !Chosen.PrintsSql && Self.out().is_displayed())
    Self.failUsage(
        "a saved profile is not for a terminal; pipe it to a tool such "
        "as perf-hist, or name a file with -o");
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self(
      "perf-query",
      "Adds up a fleet's profiles from a store, and writes a saved profile.",
      "--from DIR [OPTION]...");
  QueryOptions Chosen;
  addOptions(Self.commandLine(), Chosen);
  Self.parse(Argc, Argv);
  checkCombination(Chosen, Self);
  const Store From = Self.check(Store::open(Chosen.From));
  const Runtime &Run = Self.runtime();
  if (Chosen.PrintsSql) {
    Self.out() << Self.check(
        scriptFor(From, Chosen.Engine, Chosen.Wanted, Chosen.Compacts, Run));
  } else if (Chosen.Compacts) {
    Self.check(compact(From, Chosen.Engine, Chosen.Wanted, Run));
  } else {
    const Profile Sum =
        Self.check(query(From, Chosen.Engine, Chosen.Wanted, Run));
    if (Sum.Samples.empty())
      Self.warn(Chosen.From +
                    ": no profile was selected, so the result is empty; "
                    "labels must match exactly, and times are in UTC",
                "empty");
    else if (const std::string &Key = Chosen.Wanted.SplitBy;
             !Key.empty() && Sum.Inputs.size() == 1 &&
             Sum.Inputs.front().Path == Key + "=")
      Self.warn("--split-by: none of the selected profiles has the label " +
                Key);
    const Timings::Scope Pass(Run.Timers, "save");
    const std::string Text = savedProfileText(Sum, /*WithSourceText=*/false);
    Self.out() << (Self.outputPath().ends_with(".zst") ? compressWithZstd(Text)
                                                       : Text);
  }
  Self.finish();
}
