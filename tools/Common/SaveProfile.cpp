#include "Common/SaveProfile.h"

#include "Profile/Saved.h"
#include "Session/Save.h"

namespace llperf {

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
  if (Filters.hidesFrames())
    Self.failUsage("a saved profile keeps every frame; give --hide-frames, "
                   "--hide-system and --ignore-callees when it is read");
  const Profile &Headers = Opened.profile();
  Input.warnOfUnreadFormats(Headers,
                            Self.check(selectEvents(Headers, Filters.Event)));
  const Profile Saved = Self.check(loadForSaving(
      Opened, Input.selection(), Filters, Sources, Self.runtime()));
  const Timings::Scope Pass(Self.runtime().Timers, "save");
  if (Saved.Samples.empty() && !Headers.Samples.empty())
    for (const RecordingInfo &Source : Headers.Inputs)
      Self.protect(Source.SavedIn);
  if (Saved.Samples.empty())
    Self.warn("no samples were selected, so the saved profile is empty");
  std::string Text = savedProfileText(Saved, Sources.WithText);
  if (Self.outputPath().ends_with(".zst"))
    Text = compressWithZstd(Text);
  Self.out() << Text;
}

} // namespace llperf
