#include "Ingest/WaitSources.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

using Role = WaitSources::Role;

class Chooser {
public:
  Chooser(const Header &Head, std::span<const TraceFormat> Formats)
      : Events(Head.Events), Formats(Formats) {
    Found.Roles.resize(Events.size());
  }

  WaitSources choose(TimeMeasure Measure) && {
    ReplaySettings &Settings = Found.Settings;
    Settings.HasSwitchRecords =
        llvm::any_of(Events, std::mem_fn(&Attribute::HasSwitchRecords));
    chooseSamplers();
    const bool HasStacks = chooseSwitches();
    Settings.HasWakes = give(Role::Wake, tracepoint("sched_waking", "pid")) ||
                        give(Role::Wake, tracepoint("sched_wakeup", "pid"));
    const auto Sums = llvm::find_if(Events, std::mem_fn(&Attribute::isOffCpu));
    Found.FromSums =
        Sums != Events.end() && !HasStacks &&
        (Measure == TimeMeasure::OffCpu ||
         (Measure == TimeMeasure::Wall && Settings.SampleInterval != 0));
    if (Found.FromSums) {
      for (Role &Given : Found.Roles)
        if (Given != Role::Sampler || Measure == TimeMeasure::OffCpu)
          Given = Role::None;
      give(Role::OffCpuSums, &*Sums);
      Found.Warnings.clear();
    }
    return std::move(Found);
  }

private:
  bool give(Role Given, const Attribute *Event) {
    if (Event)
      Found.Roles[Event - Events.data()] = Given;
    return Event;
  }

  const Attribute *first(auto Test) const {
    const auto Event = llvm::find_if(Events, Test);
    return Event == Events.end() ? nullptr : &*Event;
  }

  const Attribute *tracepoint(const std::string &Name,
                              const char *Field) const {
    return first([&](const Attribute &Event) {
      llvm::StringRef Rest = Event.Name;
      return Rest.consume_front("sched:" + Name) && !Rest.starts_with("_") &&
             Event.has(sample_bit::Raw) &&
             numberField(Formats[&Event - Events.data()], Field);
    });
  }

  void chooseSamplers() {
    const Attribute *Chosen = first([](const Attribute &Event) {
      return Event.isClock() && Event.PeriodOrFrequency != 0;
    });
    // A hybrid machine has cycles for each kind of core.
    if (!give(Role::Sampler, Chosen))
      for (const Attribute &Event : Events)
        if (Event.isCycles() && Event.PeriodOrFrequency != 0)
          give(Role::Sampler, Chosen = &Event);
    if (!Chosen)
      return;
    Found.Settings.HasSamples = true;
    Found.Settings.SamplesOnlyUser = Chosen->ExcludeKernel;
    Found.Settings.SampleInterval = Chosen->sampleInterval();
  }

  /// Returns whether waits have stacks.
  bool chooseSwitches() {
    const bool HasRecords = Found.Settings.HasSwitchRecords;
    const auto IfUsable = [&](const Attribute *Event) {
      const bool IsPartial =
          Event && (Event->ByFrequency || Event->PeriodOrFrequency > 1);
      if (IsPartial && HasRecords && !Event->ExcludeKernel)
        Found.Warnings.push_back(
            "only some switches were sampled, so many waits have no stack; "
            "record " +
            Event->Name.substr(0, Event->Name.find('/')) +
            " with /period=1/ after its name");
      return !Event || Event->ExcludeKernel || (IsPartial && !HasRecords)
                 ? nullptr
                 : Event;
    };
    const auto HasChains = [](const Attribute *Event) {
      return Event && Event->has(sample_bit::Callchain);
    };
    const Attribute *Traced =
        IfUsable(tracepoint("sched_switch", "prev_state"));
    give(Role::SchedulerSwitch, Traced);
    if (Traced && (HasChains(Traced) || !HasRecords))
      return HasChains(Traced);
    const Attribute *Counted =
        IfUsable(first(std::mem_fn(&Attribute::isContextSwitches)));
    give(Role::Switch, Counted);
    return HasChains(Counted);
  }

  const std::vector<Attribute> &Events;
  std::span<const TraceFormat> Formats;
  WaitSources Found;
};

} // namespace

const FieldLayout *numberField(const TraceFormat &Format,
                               std::string_view Name) {
  const auto Found = std::ranges::find(Format.Fields, Name, &FieldLayout::Name);
  return Found != Format.Fields.end() && Found->isNumber() ? &*Found : nullptr;
}

llvm::Expected<WaitSources>
WaitSources::find(const Recording &Input, std::span<const TraceFormat> Formats,
                  TimeMeasure Measure) {
  const Header &Head = Input.header();
  WaitSources Found = Chooser(Head, Formats).choose(Measure);
  const bool HasSwitches =
      Found.Settings.HasSwitchRecords ||
      llvm::is_contained(Found.Roles, Role::SchedulerSwitch) ||
      (llvm::is_contained(Found.Roles, Role::Switch) &&
       Found.Settings.SampleInterval != 0);
  const bool NeedsWakes = Measure == TimeMeasure::CriticalPath;
  const char *Lacks = nullptr;
  if (Found.FromSums)
    return Found;
  if (!HasSwitches)
    Lacks = "switches of threads";
  else if (NeedsWakes && !Found.Settings.HasWakes)
    Lacks = "wake-ups";
  else if (!llvm::all_of(Head.Events, [](const Attribute &Event) {
             return Event.HasTrailer &&
                    Event.has(sample_bit::Time | sample_bit::Tid);
           }))
    Lacks = "times of its records";
  if (!Lacks)
    return Found;
  for (const TraceFormat &Format : Formats)
    if (!Format.Problem.empty())
      return makeError(
          Input.name() + ": --measure=" + nameOf(Measure) +
          " needs the fields of its tracepoints, which cannot be read: " +
          Format.Problem);
  return makeError(Input.name() + ": it holds no " + Lacks +
                   ", which --measure=" + nameOf(Measure) + " needs; record " +
                   (NeedsWakes ? std::string("as root with ") + RecordWakers
                               : std::string("with ") + RecordWaits +
                                     " (an ordinary user adds "
                                     "--user-callchains)"));
}

Event WaitSources::describe(const Table<Event> &Recorded,
                            TimeMeasure Measure) const {
  Event Measured{.Name = nameOf(Measure), .GroupLeader = EventId(0)};
  Measured.Measured = Measure;
  Measured.SampleInterval = Settings.SampleInterval;
  Measured.HasWakers = Settings.HasWakes && !FromSums;
  Measured.HasCpu =
      !FromSums && llvm::all_of(Recorded, std::mem_fn(&Event::HasCpu));
  Measured.HasTime = !FromSums;
  // States and wakers are frames.
  Measured.HasCallChains = Measure == TimeMeasure::CriticalPath;
  for (const auto &[Source, Given] : llvm::zip(Recorded, Roles)) {
    Measured.RecordedSamples += Source.RecordedSamples;
    Measured.LostSamples += Source.LostSamples;
    if (Given == Role::None || Given == Role::Wake)
      continue;
    Measured.HasCallChains |= Source.HasCallChains;
    Measured.StackCopySize =
        std::max(Measured.StackCopySize, Source.StackCopySize);
    Measured.ChainLimit = std::max(Measured.ChainLimit, Source.ChainLimit);
  }
  return Measured;
}

} // namespace llperf
