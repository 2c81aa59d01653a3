// The C interface to profiles. A profile is loaded once with all its stacks and
// inlined calls, and each filter is a new view of that.
#include "Keys/Events.h"
#include "Library/Host.h"
#include "Library/Stacks.h"
#include "Session/Session.h"
#include "View/View.h"

#include <numeric>

using namespace llperf;
using namespace llperf::library;

struct llperf_profile {
  explicit llperf_profile(const llperf_options &Given) : Own(Given) {}

  Host Own;
  std::unique_ptr<Session> Loaded;
  /// Those that have samples.
  std::vector<EventId> Events;
};

namespace {

using Stacks = llvm::Expected<std::unique_ptr<llperf_stacks>>;

llvm::Error load(llperf_profile &Self, const std::vector<std::string> &Paths) {
  if (llvm::Error Failure = Self.Own.check())
    return Failure;
  if (llvm::Error Failure = Session::open(Paths, Self.Own.Search, Self.Own.Run)
                                .moveInto(Self.Loaded))
    return Failure;
  // It asks for no field of a tracepoint, since those are read in a child
  // process.
  if (llvm::Error Failure =
          Self.Loaded->load({.Depth = Detail::Inlines, .Stacks = true}))
    return Failure;
  const Profile &Data = Self.Loaded->profile();
  if (llvm::Error Failure = selectEvents(Data, "").moveInto(Self.Events))
    return Failure;
  Self.Events = withSamples(Data, Self.Events);
  return llvm::Error::success();
}

llvm::Expected<FilterSettings> settingsOf(const llperf_filter &Given,
                                          bool Demangles) {
  FilterSettings Settings{.Event = textOf(Given.event),
                          .Focus = textOf(Given.focus),
                          .Ignore = textOf(Given.ignore),
                          .HideFrames = textOf(Given.hide_frames),
                          .Names =
                              Demangles ? NameStyle::Full : NameStyle::Mangled};
  if (!textOf(Given.comm).empty())
    Settings.Comms = {Given.comm};
  if (Given.pid != 0)
    Settings.Pids = {Given.pid};
  if (Given.tid != 0)
    Settings.Tids = {Given.tid};
  if (!textOf(Given.object).empty())
    Settings.Objects = {Given.object};
  for (const std::string &Pattern :
       {Settings.Focus, Settings.Ignore, Settings.HideFrames})
    if (!Pattern.empty())
      if (llvm::Error Failure = checkPattern(Pattern))
        return Failure;
  return Settings;
}

llperf_reason reasonOf(Unresolved Why, bool HasLine) {
  switch (Why) {
  case Unresolved::No:
    break;
  case Unresolved::NoMapping:
    return LLPERF_NO_MAPPING;
  case Unresolved::FileNotFound:
    return LLPERF_FILE_NOT_FOUND;
  case Unresolved::FileReplaced:
    return LLPERF_FILE_REPLACED;
  case Unresolved::FileUnreadable:
    return LLPERF_FILE_UNREADABLE;
  case Unresolved::Stripped:
    return LLPERF_STRIPPED;
  case Unresolved::OutsideSegments:
    return LLPERF_OUTSIDE_SEGMENTS;
  case Unresolved::BetweenSymbols:
    return LLPERF_BETWEEN_SYMBOLS;
  case Unresolved::KernelAddressesHidden:
    return LLPERF_KERNEL_ADDRESSES_HIDDEN;
  case Unresolved::NoFile:
  case Unresolved::NoJitSymbol:
    return LLPERF_NO_JIT_SYMBOL;
  }
  return HasLine ? LLPERF_KNOWN : LLPERF_NO_LINE;
}

llperf_frame frameOf(const View &Samples, SiteId Which, llperf_stacks &Out) {
  const Profile &Data = Samples.profile();
  const Site &At = Samples.sites()[Which];
  if (!At.Where)
    return {.function = Out.keep(Samples.shownName(Which)),
            .reason = Which == Samples.sites().truncatedRoot()
                          ? LLPERF_STACK_CUT
                          : LLPERF_KNOWN};
  const Location &Where = Data.Locations[At.Where];
  const Frame Source = At.Source ? *At.Source : Frame();
  llperf_frame Made{.function = Where.Reason == Unresolved::No
                                    ? Out.keep(Samples.shownName(Which))
                                    : nullptr,
                    .file = Source.File ? Out.keep(Data.Strings[Source.File])
                                        : nullptr,
                    .line = Source.Line,
                    .column = Source.Column,
                    .object = Out.keep(Data.Objects[Where.Object].Path),
                    .address = hasAddress(Where) ? Where.Address.Value : 0,
                    .is_inlined = At.Inlined,
                    .reason = reasonOf(Where.Reason, Source.Line != 0)};
  if (Where.Function) {
    Made.symbol_address = Data.Symbols[Where.Function].Start.Value;
    Made.symbol_size = Data.Symbols[Where.Function].Size;
  }
  return Made;
}

Stacks stacksOf(llperf_profile &Self, const FilterSettings &Settings) {
  const Profile &Data = Self.Loaded->profile();
  std::vector<EventId> Events = Self.Events;
  if (!Settings.Event.empty())
    if (llvm::Error Failure =
            selectEvents(Data, Settings.Event).moveInto(Events))
      return Failure;
  const EventId Event = Events.empty() ? EventId() : Events.front();
  const View Samples(Data, Settings, Self.Own.Run.Threads);
  Grouping How{Samples.mapContexts([&](const ShownContext &Context) {
                 return Context.Event == Event ? Context.Thread.Index : NoIndex;
               }),
               std::vector<uint32_t>(Samples.sites().size()),
               Grouping::Frames::All};
  std::iota(How.ClassOfSite.begin(), How.ClassOfSite.end(), 0);
  TraceSet Found = Samples.trace(How);
  sortTraces(Found, Samples.threads());

  auto Out = std::make_unique<llperf_stacks>();
  std::vector<uint32_t> FrameOfSite(Samples.sites().size(), NoIndex);
  for (const Trace &Next : Found.Traces) {
    for (const ClassId Class : llvm::reverse(Next.Path)) {
      uint32_t &Known = FrameOfSite[Class.Index];
      if (Known == NoIndex)
        Known = Out->addFrame(frameOf(Samples, SiteId(Class.Index), *Out));
      Out->Paths.push_back(Known);
    }
    const Thread &Task = Data.Threads[ThreadId(Next.Group.Index)];
    Out->endStack({.samples = Next.Cost.Samples,
                   .weight = Next.Cost.Period,
                   .comm = Out->keep(Task.Comm),
                   .pid = Task.Pid,
                   .tid = Task.Tid});
  }
  return Out;
}

} // namespace

llperf_error *llperf_profile_open(const char *const *paths, size_t count,
                                  const llperf_options *options,
                                  llperf_profile **result) {
  return making(result,
                [&]() -> llvm::Expected<std::unique_ptr<llperf_profile>> {
                  if (!paths || count == 0 ||
                      llvm::is_contained(std::span(paths, count), nullptr))
                    return makeError("no path was given, or one is NULL");
                  llvm::Expected<llperf_options> Given = sized(options);
                  if (!Given)
                    return Given.takeError();
                  auto Opened = std::make_unique<llperf_profile>(*Given);
                  llvm::Error Failure = load(*Opened, {paths, paths + count});
                  Opened->Own.deliverWarnings();
                  if (Failure)
                    return Failure;
                  return Opened;
                });
}

void llperf_profile_close(llperf_profile *profile) { delete profile; }

const char *llperf_profile_event(const llperf_profile *profile, size_t index) {
  if (!profile || index >= profile->Events.size())
    return nullptr;
  return profile->Loaded->profile().Events[profile->Events[index]].Name.c_str();
}

llperf_error *llperf_profile_stacks(llperf_profile *profile,
                                    const llperf_filter *filter,
                                    llperf_stacks **result) {
  return making(result, [&]() -> Stacks {
    if (!profile)
      return makeError("the profile is NULL");
    llvm::Expected<llperf_filter> Given = sized(filter);
    if (!Given)
      return Given.takeError();
    llvm::Expected<FilterSettings> Settings =
        settingsOf(*Given, profile->Own.Demangles);
    if (!Settings)
      return Settings.takeError();
    return stacksOf(*profile, *Settings);
  });
}
