// The id of an object, a location or a stack is the hash of its row, which
// holds the ids of its parts. So two hosts that ran the same code give the same
// rows without meeting, once what is particular to a host has been taken out.
#include "Fleet/Rows.h"

#include "Fleet/Dates.h"
#include "Profile/Saved.h"
#include "Profile/SavedFormat.h"
#include "Support/ByteWriter.h"
#include "Support/JsonWriter.h"

namespace llperf::fleet {
namespace {

/// A row of objects, locations or stacks.
struct Row {
  RowId Id = 0;
  /// A hash that leaves out its names, which depend on the files at hand.
  RowId Nameless = 0;
  std::string Line;
};

Row makeRow(const ByteWriter &Nameless,
            llvm::function_ref<void(JsonWriter &)> Write) {
  std::string Members;
  JsonWriter Json(Members);
  Json.object([&] { Write(Json); }).endLine();
  const RowId Id = idOf(Members);
  return {Id, idOf(Nameless.Bytes),
          R"({"id":)" + std::to_string(Id) + "," + Members.substr(1)};
}

/// Empty text is left out, and so is NULL to the engines.
void addText(JsonWriter &Json, const char *Column, std::string_view Text) {
  if (!Text.empty())
    Json.member(Column, toColumnText(Text));
}

template <typename Enum> const char *wordFor(Enum Value) {
  return saved::namesOf(Value).at(size_t(Value));
}

int64_t asBigint(uint64_t Number) {
  return std::min<uint64_t>(Number, INT64_MAX);
}

/// Each boot loads the kernel elsewhere, by a multiple of 2 MiB, and each
/// module by a multiple of a page. In a store, all lie at their first such
/// place.
RuntimeAddress usualPlace(RuntimeAddress Where, ObjectKind Kind) {
  return RuntimeAddress(Kind == ObjectKind::Kernel
                            ? 0xffffffff81000000 + (Where.Value % (2 << 20))
                            : 0xffffffffc0000000 + (Where.Value % 4096));
}

/// Each process loads a library elsewhere too. A program that is mapped low was
/// linked for that address, which naming it by a debug file relies on.
void moveToUsualPlace(std::span<MappedRange> Mappings) {
  constexpr uint64_t LowestLoaded = 1 << 30, Usual = 0x7f0000000000;
  if (Mappings.empty() || Mappings[0].Start.Value < LowestLoaded)
    return;
  const uint64_t Base = Mappings[0].Start.Value - Mappings[0].Offset.Value;
  for (MappedRange &Each : Mappings)
    Each.Start = Each.Start - Base + Usual;
}

MappedObject asOnAnyHost(MappedObject Object) {
  moveToUsualPlace(Object.CodeMappings);
  if (Object.isRelocated())
    Object.ReferenceAddress = usualPlace(Object.ReferenceAddress, Object.Kind);
  if (Object.isRelocated() && Object.KernelAddress.Value != 0)
    Object.KernelAddress = usualPlace(Object.KernelAddress, ObjectKind::Kernel);
  if (!Object.Id.empty())
    Object.DeviceMajor = Object.DeviceMinor = Object.Inode = 0;
  return Object;
}

/// Tools refuse what an event does not hold, so it must claim no more than is
/// kept.
Event asStored(Event Counted) {
  Counted.HasCpu = Counted.HasTime = Counted.HasWakers = false;
  Counted.HasDataAddress = Counted.HasDataSource = Counted.HasLatency = false;
  if (!Counted.Fields.empty())
    Counted.FormatProblem = "a store keeps no fields of tracepoints";
  Counted.Fields.clear();
  Counted.GroupLeader = EventId(0);
  Counted.GroupName.clear();
  Counted.RecordedSamples = Counted.LostSamples = 0;
  return Counted;
}

class RowMaker {
public:
  explicit RowMaker(const Profile &Data);

  ProfileRows rowsOf(std::span<const SampleCount *const> Samples, InputId From,
                     const Labels &Labelled, int64_t DefaultDate) const;

private:
  Row objectRow(const MappedObject &Object) const;
  Row locationRow(const Location &Where) const;
  Row stackRow(const SampleContext &Context,
               std::span<const LocationId> Path) const;
  void writeEvents(JsonWriter &Json, std::span<const uint64_t> Samples,
                   bool IsFirst) const;

  const Profile &Data;
  /// By object.
  std::vector<MappedObject> OnAnyHost;
  std::vector<Row> Objects, Locations;
};

RowMaker::RowMaker(const Profile &Data) : Data(Data) {
  for (const MappedObject &Object : Data.Objects)
    Objects.push_back(objectRow(OnAnyHost.emplace_back(asOnAnyHost(Object))));
  for (const Location &Where : Data.Locations)
    Locations.push_back(locationRow(Where));
}

Row RowMaker::objectRow(const MappedObject &Object) const {
  return makeRow(
      ByteWriter().sized(Object.Path).sized(Object.recordedId().bytes()),
      [&](JsonWriter &Json) {
        addText(Json, "name", Object.Name);
        addText(Json, "path", Object.Path);
        addText(Json, "build_id", Object.Id.hex());
        Json.member("details", savedMembers(Object));
      });
}

Row RowMaker::locationRow(const Location &Where) const {
  const uint64_t Moved = OnAnyHost[Where.Object.Index].ReferenceAddress -
                         Data.Objects[Where.Object].ReferenceAddress;
  // Names from kallsyms have their host's addresses, not the linker's.
  const uint64_t NamesMoved = Where.Address.Value == Where.Position ? Moved : 0;
  const Row &Object = Objects[Where.Object.Index];
  return makeRow(
      ByteWriter().uleb(Object.Nameless).uleb(Where.Position + Moved),
      [&](JsonWriter &Json) {
        Json.member("object", Object.Id).member("mode", wordFor(Where.Mode));
        Json.key("position").hex(Where.Position + Moved);
        Json.key("address").hex(Where.Address.Value + NamesMoved);
        Json.member("is_return", Where.IsReturnAddress);
        if (Where.Reason != Unresolved::No)
          Json.member("unresolved", wordFor(Where.Reason));
        if (Where.IsDoubtful)
          Json.member("doubtful", true);
        if (Where.Function) {
          const Symbol &Function = Data.Symbols[Where.Function];
          addText(Json, "symbol", Function.Name);
          Json.key("symbol_address").hex(Function.Start.Value + NamesMoved);
          Json.member("symbol_size", asBigint(Function.Size));
        }
        if (Where.FrameCount == 0)
          return;
        Json.key("frames").beginArray();
        for (const Frame &Source : Data.frames(Where)) {
          Json.beginObject();
          addText(Json, "name",
                  Source.Function ? Data.Strings[Source.Function] : "");
          addText(Json, "file", Source.File ? Data.Strings[Source.File] : "");
          Json.member("line", Source.Line)
              .member("col", Source.Column)
              .endObject();
        }
        Json.endArray();
      });
}

Row RowMaker::stackRow(const SampleContext &Context,
                       std::span<const LocationId> Path) const {
  const std::string &Event = Data.Events[Context.Event].Name;
  const std::string &Comm = Data.Threads[Context.Thread].Comm;
  ByteWriter Nameless;
  Nameless.sized(Event).sized(Comm);
  // How far a copy of the stack unwinds depends on the files at hand too.
  const bool IsUnwound = Data.Events[Context.Event].StackCopySize != 0;
  for (const LocationId Where : Path.first(IsUnwound ? 1 : Path.size()))
    Nameless.fixed(Locations[Where.Index].Nameless);
  return makeRow(Nameless, [&](JsonWriter &Json) {
    addText(Json, "event", Event);
    addText(Json, "comm", Comm);
    addText(Json, "cgroup", Context.Cgroup ? Data.Strings[Context.Cgroup] : "");
    if (Data.Events[Context.Event].Measured != TimeMeasure::None) {
      Json.member("state", wordFor(Context.State));
      Json.member("parallelism", Context.Parallelism);
    }
    if (Context.End != StackEnd::Whole)
      Json.member("ending", wordFor(Context.End));
    if (Context.BranchFrom)
      Json.member("prediction", wordFor(Context.Branch));
    Json.key("locations").array(llvm::map_range(Path, [&](LocationId Where) {
      return Locations[Where.Index].Id;
    }));
  });
}

/// A merged profile knows only the sum of what its recordings lost, which the
/// first then stands for.
void RowMaker::writeEvents(JsonWriter &Json, std::span<const uint64_t> Samples,
                           bool IsFirst) const {
  Json.key("events").beginArray();
  for (const auto [Number, Counted] : llvm::enumerate(Data.Events)) {
    if (Samples[Number] == 0)
      continue;
    addText(Json.beginObject(), "name", Counted.Name);
    Json.member("recorded", asBigint(Samples[Number]));
    Json.member("lost", IsFirst ? asBigint(Counted.LostSamples) : 0);
    Json.member("details", savedMembers(asStored(Counted))).endObject();
  }
  Json.endArray();
}

ProfileRows RowMaker::rowsOf(std::span<const SampleCount *const> Samples,
                             InputId From, const Labels &Labelled,
                             int64_t DefaultDate) const {
  struct Sum {
    Weight Sampled;
    uint64_t Branches = 0;
  };
  std::array<std::map<RowId, std::string>, size_t(StoreTable::Samples)> Lines;
  const auto Use = [&](StoreTable Table, const Row &Used) {
    Lines[size_t(Table)].try_emplace(Used.Id, Used.Line);
  };
  std::map<RowId, Sum> Sums;
  std::map<RowId, Weight> NamelessSums;
  std::vector<uint64_t> OfEvent(Data.Events.size());
  uint64_t Total = 0, Frames = 0;
  for (const SampleCount *Sample : Samples) {
    const SampleContext &Context = Data.context(*Sample);
    std::vector<LocationId> Path{Sample->Where};
    llvm::append_range(Path, Sample->Callers);
    for (const LocationId Other : {Context.BranchFrom, Context.RunEnd})
      if (Other)
        Path.push_back(Other);
    for (const LocationId Where : Path) {
      Use(StoreTable::Locations, Locations[Where.Index]);
      Use(StoreTable::Objects, Objects[Data.Locations[Where].Object.Index]);
    }
    const Row Stack = stackRow(Context, Path);
    Use(StoreTable::Stacks, Stack);
    NamelessSums[Stack.Nameless] += Sample->Cost;
    if (Context.BranchFrom) {
      Sums[Stack.Id].Branches += Sample->Cost.Samples;
      continue;
    }
    Sums[Stack.Id].Sampled += Sample->Cost;
    OfEvent[Context.Event.Index] += Sample->Cost.Samples;
    Total += Sample->Cost.Samples;
    Frames += Sample->Cost.Samples * Path.size();
  }

  // Its path and its date may change when it is copied, so they play no part.
  const RecordingInfo Input = From ? Data.Inputs[From] : RecordingInfo();
  ByteWriter Content;
  Content.sized(Input.describe("hostname")).uleb(Input.Time.Duration);
  Content.sized(Input.describe("time of first sample")).uleb(Labelled.size());
  for (const auto &[Key, Value] : Labelled)
    Content.sized(Key).sized(Value);
  for (const auto &[Stack, Cost] : NamelessSums)
    Content.fixed(Stack).uleb(Cost.Samples).uleb(Cost.Period);
  const RowId ContentId = idOf(Content.Bytes);
  const int64_t Date =
      Input.Time.Date != 0 ? asBigint(Input.Time.Date) : DefaultDate;

  // The id covers the names too, so that files of one name hold the same
  // stacks.
  ProfileRows Made{.Day = dayText(Date)};
  Content.sized(Made.Day);
  for (const RowId Stack : llvm::make_first_range(Sums))
    Content.fixed(Stack);
  Made.Id = idOf(Content.Bytes);
  for (const auto [Table, Rows] : llvm::enumerate(Lines))
    for (const std::string &Line : llvm::make_second_range(Rows))
      Made.Lines[Table] += Line;
  JsonWriter Counts(Made.Lines[size_t(StoreTable::Samples)]);
  for (const auto &[Stack, Cost] : Sums) {
    Counts.beginObject().member("profile", Made.Id).member("stack", Stack);
    Counts.member("samples", asBigint(Cost.Sampled.Samples));
    Counts.member("period", asBigint(Cost.Sampled.Period));
    Counts.member("branches", asBigint(Cost.Branches));
    Counts.member("compaction", 0).endObject().endLine();
  }

  JsonWriter Json(Made.Lines[size_t(StoreTable::Profiles)]);
  Json.beginObject().member("id", Made.Id).member("content", ContentId);
  Json.member("started", timestampText(Date));
  Json.member("duration", asBigint(lengthOf(Input.Time.Selected)));
  addText(Json, "host", Input.describe("hostname"));
  Json.key("labels").beginObject();
  for (const auto &[Key, Value] : Labelled)
    Json.escapedKey(toColumnText(Key)).value(toColumnText(Value));
  Json.endObject().member("samples", asBigint(Total));
  Json.member("frames", asBigint(Frames)).member("damaged", Input.isDamaged());
  writeEvents(Json, OfEvent, From.Index == 0);
  Json.member("compaction", 0).endObject().endLine();
  return Made;
}

} // namespace

llvm::Error
forEachRecording(const Profile &Data, const Labels &Labelled,
                 int64_t DefaultDate,
                 llvm::function_ref<llvm::Error(const ProfileRows &)> Add) {
  std::map<InputId, std::vector<const SampleCount *>> ByInput;
  for (const SampleCount &Sample : Data.Samples)
    ByInput[Data.context(Sample).Input].push_back(&Sample);
  const RowMaker Maker(Data);
  for (const auto &[From, Samples] : ByInput)
    if (llvm::Error Failure =
            Add(Maker.rowsOf(Samples, From, Labelled, DefaultDate)))
      return Failure;
  return llvm::Error::success();
}

} // namespace llperf::fleet
