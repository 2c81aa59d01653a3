#include "Common/SaveProfile.h"

#include "Profile/Merge.h"
#include "Profile/Saved.h"
#include "Report/Events.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

void addSaveOptions(CommandLine &Line, SourceSearch &Sources) {
  Line.flag("--with-source", Sources.WithText,
            "With --format=profile: save the source of sampled functions too");
}

void saveProfile(Session &Opened, const ProfileOptions &Input,
                 const FilterSettings &Filters, const SourceSearch &Sources,
                 Tool &Self) {
  const Profile &Headers = Opened.profile();
  std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  Query Wanted = Input.selection();
  Self.check(askForFilters(Filters, Headers, Events, Wanted));
  Wanted.Depth = Detail::Inlines;
  Wanted.Stacks |= anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.Branches = Wanted.SamplesToo = true;
  Wanted.ByCpu = Wanted.ByCgroup = true;
  Self.check(Opened.load(Wanted));

  const Profile &Data = Opened.profile();
  Filter Samples(Data, Filters);
  Events = Self.check(selectEvents(Data, Filters.Event));
  auto Keep = [&](const SampleKey &Key) {
    return llvm::is_contained(Events, Key.Event) && Samples.keeps(Key);
  };
  std::vector<bool> IsSampled(Data.Symbols.size());
  for (const SampleCount &Sample : Data.Samples)
    if (SymbolId Function = Data.Locations[Sample.Key.Where].Function;
        Function && Keep(Sample.Key))
      IsSampled[Function.Index] = true;
  std::vector<SymbolId> Sampled;
  for (size_t Row = 0; Row < IsSampled.size(); ++Row)
    if (IsSampled[Row])
      Sampled.emplace_back(Row);
  Opened.loadCode(Sampled, Sources);

  Timings::Scope Pass(Self.runtime().Timers, "save");
  ProfileMerger Kept(Wanted, ProfileMerger::Stage::Named);
  Kept.add(Data, Keep);
  Profile Saved = std::move(Kept).finish();
  if (Saved.Samples.empty())
    Self.warn("no samples were selected, so the saved profile is empty");
  std::string Text = savedProfileText(Saved, Sources.WithText);
  Self.out() << (Self.outputPath().ends_with(".zst") ? compressWithZstd(Text)
                                                     : std::move(Text));
}

} // namespace llperf
