#include "Fleet/Jobs.h"

#include "Fleet/Dates.h"
#include "Fleet/Engine.h"
#include "Fleet/Result.h"
#include "Support/Counted.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

namespace llperf::fleet {
namespace {

/// The days that Wanted touches.
llvm::Expected<std::vector<Day>>
daysFor(const Store &From, const Selection &Wanted, Diagnostics &Diags) {
  llvm::Expected<std::vector<Day>> Days =
      From.days(dayText(Wanted.Since.value_or(0)),
                dayText(Wanted.Until.value_or(INT64_MAX) - 1));
  if (!Days)
    return Days;
  for (const Day &Each : *Days)
    if (!Each.Incomplete.empty())
      Diags.warn(From.path() + ": some files of " +
                 counted(Each.Incomplete.size(), "profile") + " of " +
                 Each.Date + " are missing, such as " +
                 std::to_string(*Each.Incomplete.begin()) + Store::AddedEnding +
                 ", so its samples are left out; if the store is "
                 "being copied, wait for that to end");
  std::erase_if(*Days, [](const Day &Each) {
    return Each.Added.empty() && Each.Compaction == 0;
  });
  return Days;
}

std::vector<Day> withAdded(std::vector<Day> Days) {
  std::erase_if(Days, [](const Day &Each) { return Each.Added.empty(); });
  return Days;
}

ScriptSettings settingsFor(EngineKind Kind, std::string Root,
                           const Runtime &Run) {
  llvm::SmallString<256> Spill;
  llvm::sys::fs::createUniquePath("llperf-%%%%%%%%%%%%", Spill,
                                  /*MakeAbsolute=*/true);
  return {Kind, std::move(Root), Run.Threads.count(), Spill.str().str()};
}

} // namespace

llvm::Expected<Profile> query(const Store &From, EngineKind Kind,
                              const Selection &Wanted, const Runtime &Run) {
  llvm::Expected<Engine> Found = Engine::find(Kind);
  if (!Found)
    return Found.takeError();
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "list");
  const Descriptor Reading = From.holdForReading();
  Descriptor Alias;
  std::vector<Day> Days;
  std::string Root;
  if (llvm::Error Failure = daysFor(From, Wanted, Run.Diags).moveInto(Days))
    return Failure;
  if (llvm::Error Failure = plainPathTo(From.path(), Alias).moveInto(Root))
    return Failure;

  Pass.emplace(Run.Timers, "query");
  QueryResult Result(From.path(), Wanted.SplitBy);
  if (!Days.empty())
    if (llvm::Error Failure = Found->run(
            queryScript(settingsFor(Kind, Root, Run), Days, Wanted),
            [&](std::string_view Row) { return Result.addRow(Row); }))
      return Failure;
  Pass.emplace(Run.Timers, "merge");
  return std::move(Result).finish();
}

llvm::Error compact(const Store &From, EngineKind Kind, const Selection &Wanted,
                    const Runtime &Run) {
  llvm::Expected<Engine> Found = Engine::find(Kind);
  if (!Found)
    return Found.takeError();
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers,
                                     "wait for another compaction");
  Descriptor Alone, Alias;
  std::vector<Day> Days;
  std::string Root;
  if (llvm::Error Failure = From.beginCompaction().moveInto(Alone))
    return Failure;
  if (llvm::Error Failure = daysFor(From, Wanted, Run.Diags).moveInto(Days))
    return Failure;
  if (llvm::Error Failure = plainPathTo(From.path(), Alias).moveInto(Root))
    return Failure;

  Pass.emplace(Run.Timers, "compact");
  if (const std::vector<Day> Due = withAdded(Days); !Due.empty())
    if (llvm::Error Failure =
            Found->run(compactionScript(settingsFor(Kind, Root, Run), Due),
                       [&](std::string_view Row) {
                         return checkCompaction(Row, From.path());
                       }))
      return Failure;
  for (Day &Each : Days)
    if (!Each.Added.empty())
      if (llvm::Error Failure = From.commit(Each))
        return Failure;
  Pass.emplace(Run.Timers, "wait for queries, and remove files");
  return From.removeReplaced(Days);
}

llvm::Expected<std::string> scriptFor(const Store &From, EngineKind Kind,
                                      const Selection &Wanted, bool Compacts,
                                      const Runtime &Run) {
  std::vector<Day> Days;
  if (llvm::Error Failure = daysFor(From, Wanted, Run.Diags).moveInto(Days))
    return Failure;
  if (Compacts)
    Days = withAdded(Days);
  if (Days.empty())
    return "-- The store holds nothing to work on in those days.\n";
  llvm::SmallString<256> Root;
  llvm::sys::fs::real_path(From.path(), Root);
  const ScriptSettings How = settingsFor(Kind, Root.str().str(), Run);
  return Compacts ? compactionScript(How, Days)
                  : queryScript(How, Days, Wanted);
}

} // namespace llperf::fleet
