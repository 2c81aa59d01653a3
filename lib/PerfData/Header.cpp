#include "PerfData/Header.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf {

constexpr uint64_t NameUpdate = 2;

static std::string secondsText(uint64_t Nanoseconds) {
  std::string Micro = std::to_string(Nanoseconds % 1'000'000'000 / 1000);
  return std::to_string(Nanoseconds / 1'000'000'000) + "." +
         std::string(6 - Micro.size(), '0') + Micro;
}

bool Header::usesFeature(uint64_t Number) {
  if (Number >= uint64_t(Feature::TracingData) &&
      Number <= uint64_t(Feature::EventDescriptions))
    return true;
  return Number <= UINT8_MAX &&
         llvm::is_contained({Feature::Groups, Feature::Stat,
                             Feature::SampleTimes, Feature::Directory,
                             Feature::PmuCapabilities, Feature::ClockData},
                            Feature(Number));
}

bool Header::addFeature(uint64_t Number, Bytes Data) {
  if (!usesFeature(Number))
    return true;
  ByteCursor Fields(Data, Order);
  auto Describe = [&](const char *Label, std::string_view Value) {
    if (Fields.ok())
      Description.emplace_back(Label, Value);
    return std::string(Value);
  };
  switch (Feature(Number)) {
  case Feature::TracingData:
    return Tracing.parse(Data);
  case Feature::BuildIds:
    addBuildIds(Fields);
    break;
  case Feature::Hostname:
    Describe("hostname", Fields.countedString());
    break;
  case Feature::OsRelease:
    KernelRelease = Describe("os release", Fields.countedString());
    break;
  case Feature::PerfVersion:
    Describe("perf version", Fields.countedString());
    break;
  case Feature::Arch:
    Arch = Describe("arch", Fields.countedString());
    break;
  case Feature::CpuCounts: {
    uint32_t Available = Fields.u32();
    Describe("nrcpus online", std::to_string(Fields.u32()));
    Describe("nrcpus avail", std::to_string(Available));
    break;
  }
  case Feature::CpuDescription:
    // Left empty on machines whose /proc/cpuinfo names no model.
    if (!Data.empty())
      Describe("cpudesc", Fields.countedString());
    break;
  case Feature::CpuId:
    Describe("cpuid", Fields.countedString());
    break;
  case Feature::TotalMemory:
    Describe("total memory", std::to_string(Fields.u64()) + " kB");
    break;
  case Feature::CommandLine: {
    std::vector<llvm::StringRef> Arguments;
    for (uint32_t Left = Fields.u32(); Left && Fields.ok(); --Left)
      Arguments.emplace_back(Fields.countedString());
    Describe("cmdline", llvm::join(Arguments, " "));
    break;
  }
  case Feature::EventDescriptions:
    addEventNames(Fields);
    break;
  case Feature::Groups:
    for (uint32_t Left = Fields.u32(); Left && Fields.ok(); --Left)
      Groups.push_back(
          {std::string(Fields.countedString()), Fields.u32(), Fields.u32()});
    break;
  case Feature::Stat:
    IsFromPerfStat = true;
    break;
  case Feature::SampleTimes:
    FirstSampleTime = Fields.u64();
    LastSampleTime = Fields.u64();
    if (LastSampleTime != 0) {
      Describe("time of first sample", secondsText(FirstSampleTime));
      Describe("time of last sample", secondsText(LastSampleTime));
    }
    break;
  case Feature::ClockData:
    if (Fields.u32() != 1) // version
      break;
    Fields.skip(4); // clockid
    ReferenceDate = Fields.u64();
    ReferenceTime = Fields.u64();
    break;
  case Feature::Directory:
    IsDirectory = Fields.u64() != 0;
    break;
  case Feature::PmuCapabilities:
    for (uint32_t Left = Data.empty() ? 0 : Fields.u32(); Left && Fields.ok();
         --Left) {
      std::string_view Name = Fields.countedString();
      llvm::StringRef Value = Fields.countedString();
      if (Name == "branches")
        llvm::to_integer(Value, BranchStackDepth, 10);
    }
    break;
  }
  return Fields.ok();
}

void Header::addBuildIds(ByteCursor &Fields) {
  while (Fields.remaining() != 0) {
    Fields.skip(4); // type
    uint16_t Misc = Fields.u16();
    Bytes Body = Fields.bytes(Fields.u16() - uint64_t(RecordHeaderSize));
    if (!addPipeRecord({RecordType::BuildId, Misc, Body, Order}))
      Fields.skip(UINT64_MAX);
  }
}

void Header::addEventNames(ByteCursor &Fields) {
  uint32_t Count = Fields.u32();
  uint32_t AttributeSize = Fields.u32();
  for (uint32_t Index = 0; Index < Count && Fields.ok(); ++Index) {
    Fields.skip(AttributeSize);
    uint32_t IdCount = Fields.u32();
    std::string_view Name = Fields.countedString();
    Words Ids = Fields.words(IdCount);
    std::optional<uint32_t> Event = Count == Events.size() ? Index
                                    : Ids.Count != 0       ? eventWithId(Ids[0])
                                                           : std::nullopt;
    if (Event && Fields.ok())
      Events[*Event].Name = Name;
  }
}

void Header::addEventType(ByteCursor Entry) {
  uint64_t Config = Entry.u64();
  if (std::string_view Name = Entry.finalString(); !Name.empty())
    TracepointNames.try_emplace(Config, Name);
}

void Header::complete() {
  for (Attribute &Event : Events) {
    const auto Listed = TracepointNames.find(Event.Config);
    if (Event.Name.empty())
      Event.Name = Event.isTracepoint() && Listed != TracepointNames.end()
                       ? Listed->second
                       : Event.genericName();
    Event.IsWrappedOffCpu = Event.isOffCpu() && Event.has(sample_bit::Raw);
  }
  // If one member of a group counts at branches, all the members' branches are
  // followed by counters.
  for (size_t FirstFree = 0; const Group &Next : Groups) {
    if (Next.Leader < FirstFree ||
        size_t(Next.Leader) + Next.Size > Events.size())
      continue;
    FirstFree = Next.Leader + Next.Size;
    const auto Members = std::span(Events).subspan(Next.Leader, Next.Size);
    uint64_t OfAny = 0;
    for (const Attribute &Member : Members)
      OfAny |= Member.BranchSampleType;
    for (Attribute &Member : Members)
      Member.BranchSampleType |= OfAny & branch_bit::Counters;
  }
}

void Header::indexEvents() {
  for (uint32_t Index = 0; Index < Events.size(); ++Index)
    for (uint64_t Id : Events[Index].Ids)
      EventsById.emplace_back(Id, Index);
  std::sort(EventsById.begin(), EventsById.end());
}

bool Header::addPipeRecord(const Record &From) {
  ByteCursor Fields = From.fields();
  switch (From.Type) {
  case RecordType::Attribute: {
    ByteCursor Start = Fields;
    Start.skip(4); // type
    Bytes Data = Fields.bytes(std::max(Start.u32(), Attribute::OldestSize));
    if (!Fields.ok())
      return false;
    Attribute &Event = Events.emplace_back(Attribute::parse(Data, Order));
    while (Fields.remaining() >= 8)
      Event.Ids.push_back(Fields.u64());
    return true;
  }
  case RecordType::EventType:
    addEventType(Fields);
    return true;
  case RecordType::EventUpdate:
    if (Fields.u64() == NameUpdate)
      if (std::optional<uint32_t> Event = eventWithId(Fields.u64()))
        Events[*Event].Name = Fields.finalString();
    return Fields.ok();
  case RecordType::Feature: {
    uint64_t Number = Fields.u64();
    // The list ends with an empty record, whose number we may take for real.
    if (Fields.remaining() == 0)
      return Fields.ok();
    return addFeature(Number, Fields.bytes(Fields.remaining()));
  }
  case RecordType::BuildId: {
    std::optional<BuildIdRecord> Entry = BuildIdRecord::parse(From);
    if (Entry && !Entry->Id.empty())
      FileIds.push_back(
          {Entry->CpuMode, std::string(Entry->Path), BuildId(Entry->Id)});
    return Entry.has_value();
  }
  default:
    return true;
  }
}

} // namespace llperf
