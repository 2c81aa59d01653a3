#include "Ingest/Ingest.h"
#include "Ingest/WaitSources.h"
#include "PerfData/Recording.h"

namespace llperf {

static Event describeEvent(const Attribute &Attr, const TraceFormat &Format) {
  Event Described;
  Described.Name = Attr.Name;
  Described.HasCallChains = Attr.has(sample_bit::Callchain) ||
                            Attr.hasStackCopy() || Attr.hasBranchCallStack() ||
                            Attr.IsWrappedOffCpu;
  Described.StackCopySize = Attr.hasStackCopy() ? Attr.StackCopySize : 0;
  Described.ChainLimit = Attr.MaxStack;
  Described.HasBranches =
      Attr.has(sample_bit::BranchStack) && !Attr.hasBranchCallStack();
  Described.HasCpu = Attr.has(sample_bit::Cpu);
  Described.HasTime = Attr.has(sample_bit::Time);
  Described.HasCgroup = Attr.has(sample_bit::Cgroup);
  Described.HasDataAddress = Attr.has(sample_bit::Addr);
  Described.HasDataSource = Attr.hasDataSource();
  Described.HasLatency = Attr.hasLatency();
  for (const FieldLayout &Field : Format.Fields)
    Described.Fields.push_back({Field.Name, Field.isNumber()});
  Described.FormatProblem = Format.Problem;
  Described.SampleInterval = Attr.sampleInterval();
  Described.SkipsKernel = Attr.ExcludeKernel;
  Described.IsTracking = Attr.isDummy();
  return Described;
}

static void describeGroups(const Header &Head, Table<Event> &Events) {
  size_t FirstFree = 0;
  for (const Header::Group &Group : Head.Groups) {
    size_t End = size_t(Group.Leader) + Group.Size;
    if (Group.Leader < FirstFree || Group.Size < 2 || End > Events.size())
      continue;
    FirstFree = End;
    Event &Leader = Events[Group.Leader];
    Leader.GroupName = Group.Name;
    for (size_t Member = Group.Leader + 1; Member < End; ++Member) {
      Events[Member].GroupLeader = EventId(Group.Leader);
      // Members that the leader reads get the fields of its samples.
      if (Head.Events[Group.Leader].has(sample_bit::Read)) {
        Events[Member].HasCallChains |= Leader.HasCallChains;
        Events[Member].HasBranches |= Leader.HasBranches;
      }
    }
  }
}

Profile describe(const Recording &Input, std::span<const TraceFormat> Formats) {
  const Header &Head = Input.header();
  Profile Described;
  RecordingInfo &Info = Described.Inputs.emplace_back();
  Info.Path = Input.name();
  Info.Header = Head.Description;
  for (const Attribute &Attr : Head.Events) {
    EventId Added = Described.Events.add(
        describeEvent(Attr, Formats[Described.Events.size()]));
    Described.Events[Added].GroupLeader = Added;
    Info.Header.emplace_back(
        "event", "name = " + Attr.Name +
                     (Attr.ByFrequency ? ", frequency = " : ", period = ") +
                     std::to_string(Attr.PeriodOrFrequency));
  }
  describeGroups(Head, Described.Events);
  Info.HoldsWaits = !llvm::errorToBool(
      WaitSources::find(Input, Formats, TimeMeasure::Wall).takeError());
  return Described;
}

llvm::Expected<Profile> describe(const Recording &Input,
                                 std::span<const TraceFormat> Formats,
                                 TimeMeasure Measure) {
  Profile Described = describe(Input, Formats);
  if (Measure == TimeMeasure::None)
    return Described;
  llvm::Expected<WaitSources> Sources =
      WaitSources::find(Input, Formats, Measure);
  if (!Sources)
    return Sources.takeError();
  Described.Events = {{Sources->describe(Described.Events, Measure)}};
  return Described;
}

} // namespace llperf
