#include "Session/Save.h"

#include "Profile/Dimensions.h"
#include "Profile/Merge.h"
#include "Support/Numbers.h"
#include "Support/Timings.h"
#include "View/Totals.h"
#include "View/View.h"

namespace llperf {

/// Those that were sampled, and the callers that weigh enough to be looked at.
/// The rest would make a small profile many times larger.
static std::vector<SymbolId> functionsToSave(const View &Samples,
                                             std::span<const EventId> Events) {
  constexpr double LeastCallerPercent = 1;
  const Profile &Data = Samples.profile();
  Grouping How{Samples.groupByEvent(Events),
               Samples.sites().map(
                   /*ByAddress=*/true,
                   [&](SiteId Which) {
                     const LocationId At = Samples.sites()[Which].Where;
                     return At ? Data.Locations[At].Function.Index : NoIndex;
                   }),
               Grouping::Frames::Callers};
  const Accounts Each = separateAccounts(Data.Symbols.size());
  const Totals Sums = addUp(Samples.trace(How), Each, Each, Samples.threads());
  std::set<SymbolId> Chosen;
  for (const AccountCost &Sum : Sums.Rows)
    if (Sum.Self.Samples != 0 ||
        percent(Sum.Total.Period,
                Samples.kept(Events[Sum.Group.Index]).Period) >=
            LeastCallerPercent)
      Chosen.emplace(Sum.Account);
  return {Chosen.begin(), Chosen.end()};
}

/// The samples of Events that pass the filters, summed by what Wanted tells
/// apart.
static Profile keptSamples(const View &Samples, std::span<const EventId> Events,
                           const Query &Wanted) {
  const Profile &Data = Samples.profile();
  std::vector<bool> IsSaved(Data.Events.size());
  for (const EventId Event : Events)
    IsSaved[Event.Index] = true;
  ProfileMerger Kept(Wanted, Samples.threads());
  Kept.add(Data, [&](size_t Row) {
    return Samples.keeps(Row) &&
           IsSaved[Data.context(Data.Samples[Row]).Event.Index];
  });
  return std::move(Kept).finish();
}

llvm::Expected<Profile> loadForSaving(Session &Opened, Query Wanted,
                                      const FilterSettings &Filters,
                                      const SourceSearch &Sources,
                                      const Runtime &Run) {
  const Profile &Data = Opened.profile();
  auto Events = selectEvents(Data, Filters.Event);
  if (!Events)
    return Events.takeError();
  if (llvm::Error Lack = askForFilters(Filters, Data, *Events, Wanted))
    return Lack;
  askForEveryDimension(Wanted);
  Wanted.Stacks = anyHolds(Data, *Events, Recorded::Stacks);
  Wanted.Depth = Detail::Inlines;
  Wanted.ExpectsCode = Wanted.SamplesToo = true;
  Wanted.Payloads = {.Text = true, .AllFields = true};
  Wanted.Accesses = AccessParts::all();
  if (llvm::Error Failure = Opened.load(Wanted))
    return Failure;

  // Saved profiles joined in one file can bring more events than its header.
  *Events = llvm::cantFail(selectEvents(Data, Filters.Event));
  const View Samples(Data, Filters, Run.Threads);
  Opened.loadCode(functionsToSave(Samples, *Events), Sources);

  const Timings::Scope Pass(Run.Timers, "save");
  return keptSamples(Samples, *Events, Wanted);
}

llvm::Expected<Profile> loadForStore(Session &Opened, Query Wanted,
                                     const FilterSettings &Filters,
                                     const Runtime &Run) {
  const Profile &Data = Opened.profile();
  auto Events = selectEvents(Data, Filters.Event);
  if (!Events)
    return Events.takeError();
  Query Stored{.Depth = Detail::Inlines, .NamesLater = true, .ByTask = false};
  for (Query *Each : {&Wanted, &Stored}) {
    Each->Stacks = anyHolds(Data, *Events, Recorded::Stacks);
    Each->Branches = Each->SamplesToo = Each->ByRun =
        anyHolds(Data, *Events, Recorded::Branches);
    Each->ByInput = Each->ByState = Each->ByParallelism = true;
    Each->ByCgroup = anyHolds(Data, *Events, Recorded::Cgroup);
  }
  // A filter on the functions in a stack needs the inlined ones too.
  Wanted.NamesLater = Filters.Focus.empty() && Filters.Ignore.empty();
  Wanted.Depth = Detail::Inlines;
  Stored.MaxStack = Wanted.MaxStack;
  if (llvm::Error Lack = askForFilters(Filters, Data, *Events, Wanted))
    return Lack;
  if (llvm::Error Failure = Opened.load(Wanted))
    return Failure;
  return keptSamples(View(Data, Filters, Run.Threads),
                     llvm::cantFail(selectEvents(Data, Filters.Event)), Stored);
}

} // namespace llperf
