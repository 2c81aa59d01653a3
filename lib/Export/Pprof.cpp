// pprof's profile.proto (proto/profile.proto in github.com/google/pprof): one
// gzipped protocol buffer. A sample lists locations, innermost first; a
// location has an address and a line for each inlined function; and all text is
// an index into one table of strings.
#include "Export/Pprof.h"

#include "Export/Common.h"
#include "Export/Gzip.h"
#include "Support/Text.h"

#include <protozero/pbf_builder.hpp>

#include <map>

namespace llperf {
namespace {

// The numbers of profile.proto's fields. protozero wants its own tag type.
// NOLINTBEGIN(performance-enum-size)
using Tag = protozero::pbf_tag_type;
enum class ProfileField : Tag {
  SampleType = 1,
  Sample,
  Mapping,
  Location,
  Function,
  String,
  TimeNanos = 9,
  DurationNanos,
  PeriodType,
  Period,
};
enum class ValueTypeField : Tag { Type = 1, Unit };
enum class SampleField : Tag { Locations = 1, Values, Label };
enum class LabelField : Tag { Key = 1, Text, Number };
enum class MappingField : Tag {
  Id = 1,
  Start,
  Limit,
  Offset,
  File,
  BuildId,
  HasFunctions,
  HasFiles,
  HasLines,
  HasInlines,
};
enum class LocationField : Tag { Id = 1, Mapping, Address, Line };
enum class LineField : Tag { Function = 1, Line, Column };
enum class FunctionField : Tag { Id = 1, Name, SystemName, File };
// NOLINTEND(performance-enum-size)

template <typename Field> using Message = protozero::pbf_builder<Field>;

/// pprof looks an address up as it is, so a caller's must lie in its call.
uint64_t addressOf(const Location &Where) {
  const uint64_t Address = Where.Address.Value;
  return Where.IsReturnAddress && Address != 0 ? Address - 1 : Address;
}

/// An object, and what to add to a position in it for the link address. All
/// processes share it, wherever they mapped the object.
using Segment = std::pair<ObjectId, uint64_t>;

Segment segmentOf(const Location &Where) {
  return {Where.Object, Where.Address.Value - Where.Position};
}

struct Mapping {
  uint64_t First = UINT64_MAX, Last = 0;
  uint64_t Period = 0;
  bool HasLines = false;
  uint64_t Id = 0;
};

class PprofWriter {
public:
  explicit PprofWriter(const View &Samples)
      : Data(Samples.profile()), Sites(Samples.sites()), Names(Samples.names()),
        IsUsed(Data.Locations.size() + 2) {
    Strings("");
  }

  std::string write(const Event &Counted, std::span<const Trace> Stacks) && {
    // pprof takes this name in options, so it has no spaces.
    const std::string Measure =
        Counted.Name +
        (Counted.WeighedBy.empty() ? "" : "." + Counted.WeighedBy);
    writeValueType(ProfileField::SampleType, "samples", "count");
    writeValueType(ProfileField::SampleType, Measure, periodUnit(Counted));
    writeValueType(ProfileField::PeriodType, Measure, periodUnit(Counted));
    Weight Total;
    for (const Trace &One : Stacks) {
      writeSample(One);
      Total += One.Cost;
    }
    if (Total.Samples != 0)
      Top.add_uint64(ProfileField::Period, Total.Period / Total.Samples);
    writeTimes();
    findMappings();
    writeMappings();
    writeLocations();
    writeFunctions();
    // protobuf's readers refuse strings that are not UTF-8.
    for (const std::string &Text : std::move(Strings).take())
      Top.add_string(ProfileField::String, terminalSafe(Text));
    return std::move(Bytes);
  }

private:
  uint32_t text(std::string_view Text) { return Strings(std::string(Text)); }

  void writeValueType(ProfileField Field, std::string_view Type,
                      std::string_view Unit) {
    Message<ValueTypeField> Out(Top, Field);
    Out.add_int64(ValueTypeField::Type, text(Type));
    Out.add_int64(ValueTypeField::Unit, text(Unit));
  }

  /// As when pprof merges profiles: the earliest start, and the sum of lengths.
  void writeTimes() {
    uint64_t Start = UINT64_MAX, Length = 0;
    for (const RecordingInfo &Input : Data.Inputs) {
      const RecordedTime &Time = Input.Time;
      Length += lengthOf(Time.Selected);
      if (Time.Date != 0)
        Start = std::min(
            Start, Time.Date * 1000 +
                       (Time.Selected.empty() ? 0 : Time.Selected[0].Start));
    }
    if (Start <= INT64_MAX)
      Top.add_uint64(ProfileField::TimeNanos, Start);
    if (Length != 0 && Length <= INT64_MAX)
      Top.add_uint64(ProfileField::DurationNanos, Length);
  }

  /// The sites that stand for missing frames come after the profile's
  /// locations.
  uint32_t locationIndex(SiteId Which) const {
    const LocationId Where = Sites[Which].Where;
    return Where ? Where.Index : Which.Index;
  }

  /// The trace's root is its thread, and its other frames are sites.
  void writeSample(const Trace &One) {
    const std::span<const ClassId> Frames = One.Path.frames().subspan(1);
    if (!Frames.empty())
      if (const LocationId Where = Sites[SiteId(Frames.back().Index)].Where)
        Mappings[segmentOf(Data.Locations[Where])].Period += One.Cost.Period;
    Chain.clear();
    for (const ClassId Frame : llvm::reverse(Frames)) {
      const SiteId Which(Frame.Index);
      if (Sites[Which].Inlined &&
          Which != Sites.frames(Sites[Which].Where).front())
        continue;
      const uint32_t Index = locationIndex(Which);
      IsUsed[Index] = true;
      Chain.push_back(Index + 1);
    }
    Message<SampleField> Out(Top, ProfileField::Sample);
    Out.add_packed_uint64(SampleField::Locations, Chain.begin(), Chain.end());
    const std::array Values{One.Cost.Samples, One.Cost.Period};
    Out.add_packed_uint64(SampleField::Values, Values.begin(), Values.end());

    const auto AddLabel = [&](const char *Key, LabelField Kind, int64_t Value) {
      Message<LabelField> Label(Out, SampleField::Label);
      Label.add_int64(LabelField::Key, text(Key));
      Label.add_int64(Kind, Value);
    };
    const Thread &Task = Data.Threads[One.Path[0].Index];
    AddLabel("thread", LabelField::Text, text(Task.Comm));
    AddLabel("pid", LabelField::Number, Task.Pid);
    AddLabel("tid", LabelField::Number, Task.Tid);
  }

  void findMappings() {
    for (size_t I = 0; I < Data.Locations.size(); ++I) {
      const Location &Where = Data.Locations[I];
      if (!IsUsed[I])
        continue;
      Mapping &Range = Mappings[segmentOf(Where)];
      Range.First = std::min(Range.First, addressOf(Where));
      Range.Last = std::max(Range.Last, addressOf(Where));
      Range.HasLines |= Where.FrameCount != 0;
    }
  }

  void writeMappings() {
    // Readers take the first for the main program.
    const auto Importance = [&](const Segment &Which) {
      const MappedObject &Object = Data.Objects[Which.first];
      const bool IsFile = Object.Kind == ObjectKind::File;
      return std::tuple(IsFile, Object.Name.find(".so") == std::string::npos,
                        Mappings[Which].Period, Which);
    };
    std::vector<Segment> Order;
    llvm::append_range(Order, llvm::make_first_range(Mappings));
    std::ranges::sort(Order, std::greater(), Importance);
    for (size_t I = 0; I < Order.size(); ++I) {
      Mappings[Order[I]].Id = I + 1;
      writeMapping(Order[I], Mappings[Order[I]]);
    }
  }

  void writeMapping(const Segment &Which, const Mapping &Range) {
    constexpr uint64_t InPage = 0xfff;
    const MappedObject &Object = Data.Objects[Which.first];
    const uint64_t Start = Range.First & ~InPage;
    Message<MappingField> Out(Top, ProfileField::Mapping);
    Out.add_uint64(MappingField::Id, Range.Id);
    Out.add_uint64(MappingField::Start, Start);
    Out.add_uint64(MappingField::Limit,
                   std::min(Range.Last | InPage, UINT64_MAX - 1) + 1);
    if (Object.hasFileOffsets())
      Out.add_uint64(MappingField::Offset, Start - Which.second);
    Out.add_int64(
        MappingField::File,
        text(Object.Kind == ObjectKind::File ? Object.Path : Object.Name));
    Out.add_int64(MappingField::BuildId, text(Object.recordedId().hex()));
    // Even where we found no names: pprof would else take them from whatever
    // file is at that path, including one that we refused.
    Out.add_bool(MappingField::HasFunctions, true);
    for (const MappingField Field :
         {MappingField::HasFiles, MappingField::HasLines,
          MappingField::HasInlines})
      Out.add_bool(Field, Range.HasLines);
  }

  void writeLocations() {
    for (size_t I = 0; I < IsUsed.size(); ++I) {
      if (!IsUsed[I])
        continue;
      Message<LocationField> Out(Top, ProfileField::Location);
      Out.add_uint64(LocationField::Id, I + 1);
      if (I >= Data.Locations.size()) {
        writeLine(Out, SiteId(I));
        continue;
      }
      const Location &Where = Data.Locations[I];
      Out.add_uint64(LocationField::Mapping, Mappings[segmentOf(Where)].Id);
      Out.add_uint64(LocationField::Address, addressOf(Where));
      for (const SiteId Which : llvm::reverse(Sites.frames(LocationId(I))))
        writeLine(Out, Which);
    }
  }

  /// pprof shows a location that has no line by its mapping's name.
  void writeLine(Message<LocationField> &Parent, SiteId Which) {
    const std::string_view Name = Sites.functionName(Which);
    if (Name.empty())
      return;
    const Frame *Source = Sites[Which].Source;
    Message<LineField> Out(Parent, LocationField::Line);
    Out.add_uint64(LineField::Function,
                   Functions({Name, Source ? Source->File : StringId()}) + 1);
    if (Source) {
      Out.add_int64(LineField::Line, Source->Line);
      Out.add_int64(LineField::Column, Source->Column);
    }
  }

  void writeFunctions() {
    for (uint32_t I = 0; I < Functions.size(); ++I) {
      const auto &[Name, File] = Functions[I];
      Message<FunctionField> Out(Top, ProfileField::Function);
      Out.add_uint64(FunctionField::Id, I + 1);
      Out.add_int64(FunctionField::Name, text(Names[Name]));
      Out.add_int64(FunctionField::SystemName, text(Name));
      if (File)
        Out.add_int64(FunctionField::File, text(Data.Strings[File]));
    }
  }

  const Profile &Data;
  const SiteTable &Sites;
  const FunctionNames &Names;

  std::string Bytes;
  Message<ProfileField> Top{Bytes};
  Interner<std::string> Strings;
  Interner<std::pair<std::string_view, StringId>> Functions;
  std::map<Segment, Mapping> Mappings;
  /// By locationIndex.
  std::vector<bool> IsUsed;
  std::vector<uint64_t> Chain;
};

} // namespace

void writePprof(llvm::raw_ostream &Out, const View &Samples, EventId Event,
                Timings &Timers) {
  const Timings::Scope Pass(Timers, "pprof");
  Grouping How{Samples.groupByEvent({&Event, 1}),
               std::vector<uint32_t>(Samples.sites().size())};
  std::iota(How.ClassOfSite.begin(), How.ClassOfSite.end(), 0);
  How.RootOfContext =
      mapThreads(Samples, [](ThreadId Task) { return Task.Index; });
  const llperf::Event None{.Name = "period"};
  const std::string Bytes =
      PprofWriter(Samples).write(Event ? Samples.profile().Events[Event] : None,
                                 sortedStacks(Samples, std::move(How)).Traces);
  GzipStream(Out) << Bytes;
}

} // namespace llperf
