#include "Common/SaveProfile.h"

#include "Keys/Events.h"
#include "Profile/Merge.h"
#include "Profile/Saved.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

/// Those that were sampled, and the callers that weigh enough to be looked at.
/// The rest would make a small profile many times larger.
static std::vector<SymbolId>
functionsToSave(const Profile &Data,
                llvm::function_ref<bool(const SampleKey &)> Keep) {
  constexpr double LeastCallerShare = 0.01;
  std::vector<double> EventPeriods(Data.Events.size());
  for (const auto &[Key, Cost] : Data.Samples)
    if (!Key.BranchFrom && Keep(Key))
      EventPeriods[Key.Event.Index] += double(Cost.Period);
  std::vector<double> Shares(Data.Symbols.size()), Under(Data.Stacks.size());
  auto Credit = [&](LocationId Where, double Share) {
    if (SymbolId Function = Data.Locations[Where].Function)
      Shares[Function.Index] += Share;
  };
  for (const auto &[Key, Cost] : Data.Samples) {
    if (!Keep(Key))
      continue;
    Credit(Key.Where, 1);
    if (Key.Stack && !Key.BranchFrom && Cost.Period != 0)
      Under[Key.Stack.Index] +=
          double(Cost.Period) / EventPeriods[Key.Event.Index];
  }
  for (size_t Row = Under.size(); Row-- > 0;) {
    Credit(Data.Stacks[Row].Where, Under[Row]);
    if (StackId Caller = Data.Stacks[Row].Caller)
      Under[Caller.Index] += Under[Row];
  }
  std::vector<SymbolId> Chosen;
  for (size_t Row = 0; Row < Shares.size(); ++Row)
    if (Shares[Row] >= LeastCallerShare)
      Chosen.emplace_back(Row);
  return Chosen;
}

void addSaveOptions(CommandLine &Line, SourceSearch &Sources) {
  Line.flag("--with-source", Sources.WithText,
            "With --format=profile: save the source of sampled functions too");
}

void saveProfile(Session &Opened, ProfileOptions &Input,
                 const FilterSettings &Filters, const SourceSearch &Sources,
                 Tool &Self) {
  if (!Filters.WeighBy.empty())
    Self.failUsage("--weight does not go with --format=profile, which keeps "
                   "every field; give it when the profile is read");
  const Profile &Headers = Opened.profile();
  std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  Query Wanted = Input.selection();
  Self.check(askForFilters(Filters, Headers, Events, Wanted));
  Wanted.Depth = Detail::Inlines;
  Wanted.Stacks |= anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.Branches = Wanted.SamplesToo = true;
  Wanted.ByCpu = Wanted.ByCgroup = true;
  Wanted.Payloads = {.Text = true, .AllFields = true};
  Wanted.Accesses = AccessParts::all();
  Input.warnOfUnreadFormats(Headers, Events);
  Self.check(Opened.load(Wanted));

  const Profile &Data = Opened.profile();
  Filter Samples(Data, Filters);
  Events = Self.check(selectEvents(Data, Filters.Event));
  auto Keep = [&](const SampleKey &Key) {
    return llvm::is_contained(Events, Key.Event) && Samples.keeps(Key);
  };
  Opened.loadCode(functionsToSave(Data, Keep), Sources);

  Timings::Scope Pass(Self.runtime().Timers, "save");
  ProfileMerger Kept(Wanted, ProfileMerger::Stage::Named);
  Kept.add(Data, Keep);
  Profile Saved = std::move(Kept).finish();
  if (Saved.Samples.empty())
    Self.warn("no samples were selected, so the saved profile is empty");
  std::string Text = savedProfileText(Saved, Sources.WithText);
  if (Self.outputPath().ends_with(".zst"))
    Text = compressWithZstd(Text);
  Self.out() << Text;
}

} // namespace llperf
