#include "Fleet/Jobs.h"

#include "Fleet/Dates.h"
#include "Fleet/Engine.h"
#include "Fleet/Result.h"
#include "Support/Counted.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <random>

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
    return Each.Added.empty() && Each.Compactions.empty();
  });
  return Days;
}

std::vector<Day> dueForCompaction(std::vector<Day> Days) {
  std::erase_if(Days, std::not_fn(&Day::needsCompaction));
  return Days;
}

RowId newCompactionId() {
  std::random_device Chance;
  return std::uniform_int_distribution<RowId>(1)(Chance);
}

/// Fails, and names a file, if it had to set any profile aside.
llvm::Error checkAdded(const Store &From, std::span<Day> Days,
                       std::span<const StoreTable> Tables, const Runtime &Run) {
  std::vector<std::string> Damaged;
  for (Day &Each : Days)
    llvm::append_range(Damaged,
                       From.setAsideDamaged(Each, Tables, Run.Threads));
  if (Damaged.empty())
    return llvm::Error::success();
  return makeError(
      firstOf(Damaged.front(), Damaged.size()) +
      ": cut short or damaged; copy it or add its recording again, "
      "or remove the file of that name in `profiles`");
}

llvm::Error compactDays(const Store &From, const Engine &Runner,
                        const ScriptSettings &How, std::vector<Day> &Days,
                        const Runtime &Run) {
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "compact");
  const RowId Compaction = newCompactionId();
  if (const std::vector<Day> Due = dueForCompaction(Days); !Due.empty())
    if (llvm::Error Failure = Runner.run(
            compactionScript(How, Due, Compaction), [&](std::string_view Row) {
              return checkCompaction(Row, From.path());
            }))
      return Failure;
  for (Day &Each : Days)
    if (Each.needsCompaction())
      if (llvm::Error Failure = From.commit(Each, Compaction))
        return Failure;
  Pass.emplace(Run.Timers, "wait for queries, and remove files");
  return From.removeReplaced(Days);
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

  // Damage to any other table shows, as samples that are missing.
  if (llvm::Error Failure =
          checkAdded(From, Days, std::array{StoreTable::Profiles}, Run))
    return Failure;
  const auto WithCause = [&](llvm::Error Failure) {
    return llvm::joinErrors(checkAdded(From, Days, AllTables, Run),
                            std::move(Failure));
  };

  Pass.emplace(Run.Timers, "query");
  QueryResult Result(From.path(), Wanted.SplitBy);
  if (!Days.empty())
    if (llvm::Error Failure = Found->run(
            queryScript(settingsFor(Kind, Root, Run), Days, Wanted),
            [&](std::string_view Row) { return Result.addRow(Row); }))
      return WithCause(std::move(Failure));
  Pass.emplace(Run.Timers, "merge");
  llvm::Expected<Profile> Sum = std::move(Result).finish();
  return Sum ? std::move(Sum) : WithCause(Sum.takeError());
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

  // One host's damaged file must not keep the others' from being compacted.
  Pass.emplace(Run.Timers, "check files");
  llvm::Error Damage = checkAdded(From, Days, AllTables, Run);
  Pass.reset();
  return llvm::joinErrors(
      std::move(Damage),
      compactDays(From, *Found, settingsFor(Kind, Root, Run), Days, Run));
}

llvm::Expected<std::string> scriptFor(const Store &From, EngineKind Kind,
                                      const Selection &Wanted, bool Compacts,
                                      const Runtime &Run) {
  std::vector<Day> Days;
  if (llvm::Error Failure = daysFor(From, Wanted, Run.Diags).moveInto(Days))
    return Failure;
  if (Compacts)
    Days = dueForCompaction(Days);
  if (Days.empty())
    return "-- The store holds nothing to work on in those days.\n";
  llvm::SmallString<256> Root;
  if (const std::error_code Cause = llvm::sys::fs::real_path(From.path(), Root))
    return makeError(From.path() + ": " + Cause.message());
  const ScriptSettings How = settingsFor(Kind, Root.str().str(), Run);
  return Compacts ? compactionScript(How, Days, newCompactionId())
                  : queryScript(How, Days, Wanted);
}

} // namespace llperf::fleet
