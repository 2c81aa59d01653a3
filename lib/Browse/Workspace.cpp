#include "Browse/Workspace.h"

#include "Profile/Dimensions.h"
#include "Support/Timings.h"
#include "View/Spelling.h"
#include "View/StackAdvice.h"

#include "llvm/Support/FileSystem.h"

namespace llperf {
namespace {

std::string stampOf(const std::string &Path) {
  llvm::sys::fs::file_status Status;
  if (Path == "-" || llvm::sys::fs::status(Path, Status))
    return "";
  return (llvm::Twine(Status.getUniqueID().getFile()) + " " +
          llvm::Twine(
              Status.getLastModificationTime().time_since_epoch().count()))
      .str();
}

/// Whether they count the same things, however finely.
bool countAlike(const Query &A, const Query &B) {
  return std::tie(A.Branches, A.SamplesToo, A.Events, A.WeighBy,
                  A.When.Offsets) == std::tie(B.Branches, B.SamplesToo,
                                              B.Events, B.WeighBy,
                                              B.When.Offsets);
}

/// Adds to Held what it lacks of Wanted. False if that is nothing.
bool widen(Query &Held, const Query &Wanted) {
  bool Grew = false;
  const auto Raise = [&](auto &Level, auto Least) {
    Grew |= Level < Least;
    Level = std::max(Level, Least);
  };
  forEachDimension([&]<typename Switch>(auto, Switch CountedIf, auto) {
    if constexpr (std::is_member_object_pointer_v<Switch>)
      Raise(Held.*CountedIf, Wanted.*CountedIf);
  });
  for (const auto Part :
       {&Query::ByThreadAndObject, &Query::ByTask, &Query::Listing})
    Raise(Held.*Part, Wanted.*Part);
  Raise(Held.Depth, Wanted.Depth);
  Raise(Held.TimeQuantum, Wanted.TimeQuantum);
  for (const auto Part : {&AccessParts::Mapping, &AccessParts::Variable,
                          &AccessParts::Source, &AccessParts::Latency})
    Raise(Held.Accesses.*Part, Wanted.Accesses.*Part);
  Raise(Held.Accesses.AddressMask, Wanted.Accesses.AddressMask);
  Raise(Held.Payloads.Text, Wanted.Payloads.Text);
  Raise(Held.Payloads.AllFields, Wanted.Payloads.AllFields);
  for (const std::string &Name : Wanted.Payloads.Fields)
    if (!Held.Payloads.hasField(Name)) {
      Held.Payloads.Fields.push_back(Name);
      Grew = true;
    }
  return Grew;
}

} // namespace

Workspace::Workspace(BrowseSettings Settings, const Runtime &Run,
                     std::unique_ptr<Session> Opened, TimeMeasure Measure)
    : Settings(std::move(Settings)), Run(Run),
      Sources{{Measure, std::move(Opened)}} {
  for (const std::string &Path : this->Settings.Paths)
    Stamps.push_back(stampOf(Path));
}

llvm::Expected<std::unique_ptr<Session>>
Workspace::open(TimeMeasure Measure) const {
  for (const auto &[Path, Stamp] : llvm::zip(Settings.Paths, Stamps))
    if (stampOf(Path) != Stamp)
      return makeError(Path + ": it has changed since it was opened, and this "
                              "needs it read again; quit and start anew");
  return Session::open(Settings.Paths, Settings.Search, Run, Measure);
}

llvm::Expected<const Profile &> Workspace::headers(TimeMeasure Measure) {
  for (const Source &Known : Sources)
    if (Known.Measure == Measure)
      return Known.Opened->profile();
  llvm::Expected<std::unique_ptr<Session>> Opened = open(Measure);
  if (!Opened)
    return Opened.takeError();
  Sources.push_back({Measure, std::move(*Opened)});
  return Sources.back().Opened->profile();
}

llvm::Expected<std::shared_ptr<Session>>
Workspace::load(Query Wanted, FilterSettings &Filters) {
  // Branches are not listed, so each range of time is counted anew.
  if (Filters.During && Wanted.Branches) {
    Wanted.When = {.Offsets = *Filters.During};
    Wanted.Listing = false;
    Filters.During.reset();
  }
  Wanted.Listing |= Filters.During.has_value();
  const auto Known = llvm::find_if(Sources, [&](const Source &Next) {
    return Next.Measure == Wanted.Measure &&
           (!Next.Loaded || countAlike(*Next.Loaded, Wanted));
  });
  Source Fresh{Wanted.Measure};
  Query Asked = Wanted;
  Asked.ExpectsCode = true;
  if (Asked.Measure != TimeMeasure::CriticalPath)
    Asked.PathOf.reset();
  if (Known != Sources.end()) {
    if (const std::optional<Query> &Loaded = Known->Loaded) {
      Asked = *Loaded;
      if (!widen(Asked, Wanted))
        return Known->Opened;
    } else {
      Fresh.Opened = Known->Opened;
    }
  }
  const bool IsFirstLoad = Fresh.Opened != nullptr;
  if (!IsFirstLoad)
    if (llvm::Error Failure = open(Wanted.Measure).moveInto(Fresh.Opened))
      return Failure;
  llvm::Error Failure = Fresh.Opened->load(Asked);
  // A session is loaded only once, even if that fails.
  if (Known != Sources.end() && (IsFirstLoad || !Failure))
    Sources.erase(Known);
  if (Failure)
    return Failure;
  Fresh.Loaded = Asked;
  return Sources.emplace_back(std::move(Fresh)).Opened;
}

llvm::Expected<std::shared_ptr<const ShownReport>>
Workspace::report(const ReportOptions &Options) {
  llvm::Expected<const Profile &> Headers = headers(Options.Selection.Measure);
  if (!Headers)
    return Headers.takeError();
  llvm::Expected<ReportPlan> Plan = planReport(Options, *Headers, Run.Diags);
  if (!Plan)
    return Plan.takeError();
  ReportOptions &Settled = Plan->Options;
  Settled.Group = false;
  // The stacks serve both directions.
  Settled.Graph.Order.reset();
  Settled.KeepsStacks = Settled.OmitsHashes = true;
  // Leaving out a function's rows then changes no other row.
  if (llvm::is_contained(Plan->Keys, findField("sym").Key) && !Settled.Relative)
    Settled.Filters.SymbolPart.clear();
  const std::string Command =
      command("", Settled.Filters, Settled.Selection) + spellRows(Settled);
  if (LastReport && Command == LastCommand)
    return LastReport;

  llvm::Expected<std::shared_ptr<Session>> Loaded =
      load(Plan->Wanted, Settled.Filters);
  if (!Loaded)
    return Loaded.takeError();
  const Profile &Data = (*Loaded)->profile();
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "filter");
  const View Samples(Data, Settled.Filters, Run.Threads);
  if (!LastReport && Plan->Wanted.Stacks)
    warnOfCutStacks(Samples,
                    withSamples(Data, llvm::cantFail(selectEvents(
                                          Data, Settled.Filters.Event))),
                    Settled.Selection.MaxStack != Query().MaxStack, Run.Diags);
  Pass.reset();
  Report Built = buildReport(*Plan, Samples, Run.Timers);
  Pass.emplace(Run.Timers, "captions");
  LastReport = std::make_shared<ShownReport>(std::move(Built), Data);
  LastCommand = Command;
  return LastReport;
}

std::string Workspace::command(const std::string &Program,
                               const FilterSettings &Filters,
                               const Query &Selection) const {
  return spellCommand(Program, Settings.Names, Filters, Selection) +
         Settings.SearchWords;
}

} // namespace llperf
