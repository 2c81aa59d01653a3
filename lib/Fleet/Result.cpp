// The rows of each kind are gathered and sorted before the next kind refers to
// them, since an engine prints them in no fixed order.
#include "Fleet/Result.h"

#include "Fleet/Dates.h"
#include "Fleet/Tables.h"
#include "Profile/Dimensions.h"
#include "Profile/Merge.h"
#include "Profile/Saved.h"
#include "Profile/SavedFormat.h"
#include "Support/Counted.h"
#include "Support/Interner.h"

#include <simdjson.h>

namespace llperf::fleet {
namespace {

using Json = simdjson::dom::element;

/// The columns of one row. One that is NULL or absent has its default, and one
/// that makes no sense marks the row as bad.
class Columns {
public:
  Columns(Json Row, bool &IsBad) : Row(Row), IsBad(IsBad) {}

  template <typename T> T get(const char *Name) const {
    T Value{};
    if (Json Member; !Row[Name].get(Member) && !Member.is_null())
      IsBad |= Member.get(Value) != simdjson::SUCCESS;
    return Value;
  }
  uint64_t number(const char *Name) const { return get<uint64_t>(Name); }
  std::string text(const char *Name) const {
    return fromColumnText(get<std::string_view>(Name));
  }
  uint64_t address(const char *Name) const {
    uint64_t Value = 0;
    IsBad |=
        llvm::StringRef(get<std::string_view>(Name)).getAsInteger(0, Value);
    return Value;
  }
  template <typename Enum> Enum word(const char *Name) const {
    const std::string_view Word = get<std::string_view>(Name);
    const auto &Known = saved::namesOf(Enum());
    const auto Found = Word.empty() ? Known.begin() : llvm::find(Known, Word);
    IsBad |= Found == Known.end();
    return Found == Known.end() ? Enum() : Enum(Found - Known.begin());
  }
  template <typename T> T details() const {
    const std::optional<T> Read =
        fromSavedMembers<T>(get<std::string_view>("details"));
    IsBad |= !Read;
    return Read.value_or(T());
  }
  void forEach(const char *Name, auto Visit) const {
    if (simdjson::dom::array List; !Row[Name].get(List))
      for (const Json Element : List)
        Visit(Element);
  }

private:
  Json Row;
  bool &IsBad;
};

llvm::Error damaged(const std::string &Name, const llvm::Twine &Why) {
  return makeError(Name + ": the store is damaged, since " + Why +
                   "; copy its files again, or leave out that day");
}

} // namespace

struct QueryResult::State {
  std::string Name, SplitBy;
  simdjson::dom::parser Trees;
  bool IsBad = false;

  /// The lines of one kind that wait to be sorted.
  std::string WaitingKind;
  std::vector<std::string> Waiting;

  Profile Data;
  std::map<std::string, InputId> Splits;
  std::map<std::string, EventId> Events;
  absl::flat_hash_map<uint64_t, ObjectId> Objects;
  absl::flat_hash_map<uint64_t, LocationId> Locations;
  Interner<std::string> Strings, Comms;
  Interner<std::tuple<uint32_t, uint64_t, uint64_t, std::string>> Symbols;
  Interner<SampleContext> Contexts;
  uint64_t SamplesWanted = 0, SamplesFound = 0;

  template <typename Map, typename Key>
  typename Map::mapped_type refer(const Map &Known, const Key &Wanted) {
    const auto Found = Known.find(Wanted);
    IsBad |= Found == Known.end();
    return Found == Known.end() ? typename Map::mapped_type() : Found->second;
  }
  StringId stringOf(const std::string &Text) {
    return Text.empty() ? StringId() : StringId(Strings(Text));
  }

  void addSplit(const Columns &Row);
  void addEvent(const Columns &Row);
  void addLocation(const Columns &Row);
  void addSample(const Columns &Row);
  void add(std::string_view Kind, std::string_view Line);
  void addWaiting();
};

void QueryResult::State::addSplit(const Columns &Row) {
  const std::string Value = Row.text("split"), Host = Row.text("first_host");
  RecordingInfo Input{.Path = SplitBy.empty() ? Name : SplitBy + "=" + Value};
  if (SplitBy == "host" && !Value.empty())
    Input.Header.emplace_back("hostname", Value);
  else if (!Host.empty() && Host == Row.text("last_host"))
    Input.Header.emplace_back("hostname", Host);
  Input.Header.emplace_back(RecordingInfo::ProfilesLabel,
                            std::to_string(Row.number("profiles")));
  Input.RecordCounts.emplace_back("SAMPLE", Row.number("samples"));
  if (const uint64_t Damaged = Row.number("damaged"))
    Input.noteDamage(counted(Damaged, "recording") +
                     " could not be read whole");
  Input.Time.Date =
      llvm::expectedToOptional(parseDate(Row.text("started"), 0)).value_or(0);
  // Engines add up doubles in different orders, so the last digits vary.
  Input.Time.Duration =
      uint64_t(std::clamp(std::round(Row.get<double>("duration") / 1e6), 0.0,
                          1e13)) *
      1'000'000;
  if (Input.Time.Duration != 0)
    Input.Time.Selected = {{0, Input.Time.Duration}};
  SamplesWanted += Row.number("samples");
  Splits[Value] = Data.Inputs.add(std::move(Input));
}

void QueryResult::State::addEvent(const Columns &Row) {
  Table<Event> One;
  Event &Counted = One.emplace_back(Row.details<Event>());
  Counted.GroupLeader = EventId(0);
  Counted.RecordedSamples = Row.number("recorded");
  Counted.LostSamples = Row.number("lost");
  Events[Counted.Name] = mergeEvents(Data.Events, One).front();
}

void QueryResult::State::addLocation(const Columns &Row) {
  Location Where{.Object = refer(Objects, Row.number("object")),
                 .Mode = Row.word<CpuMode>("mode"),
                 .IsReturnAddress = Row.get<bool>("is_return"),
                 .Reason = Row.word<Unresolved>("unresolved"),
                 .IsDoubtful = Row.get<bool>("doubtful"),
                 .Position = Row.address("position"),
                 .Address = LinkAddress(Row.address("address")),
                 .FirstFrame = uint32_t(Data.Frames.size())};
  if (!Row.get<std::string_view>("symbol_address").empty()) {
    const Symbol Function{Where.Object, Row.text("symbol"),
                          LinkAddress(Row.address("symbol_address")),
                          Row.number("symbol_size")};
    Where.Function = SymbolId(Symbols({Where.Object.Index, Function.Start.Value,
                                       Function.Size, Function.Name}));
    if (Where.Function.Index == Data.Symbols.size())
      Data.Symbols.push_back(Function);
  }
  Row.forEach("frames", [&](Json Element) {
    const Columns Source(Element, IsBad);
    Data.Frames.push_back(
        {stringOf(Source.text("name")), stringOf(Source.text("file")),
         uint32_t(Source.number("line")), uint32_t(Source.number("col"))});
    ++Where.FrameCount;
  });
  IsBad |= !Locations.try_emplace(Row.number("id"), Data.Locations.add(Where))
                .second;
}

void QueryResult::State::addSample(const Columns &Row) {
  std::vector<LocationId> Path;
  Row.forEach("locations", [&](Json Element) {
    uint64_t Id = 0;
    IsBad |= Element.get(Id) != simdjson::SUCCESS;
    Path.push_back(refer(Locations, Id));
  });
  SampleContext Context{.Event = refer(Events, Row.text("event")),
                        .Thread = ThreadId(Comms(Row.text("comm"))),
                        .Input = refer(Splits, Row.text("split")),
                        .Cgroup = stringOf(Row.text("cgroup")),
                        .End = Row.word<StackEnd>("ending"),
                        .Branch = Row.word<Prediction>("prediction"),
                        .State = Row.word<TaskState>("state"),
                        .Parallelism = uint16_t(Row.number("parallelism"))};
  Weight Cost{Row.number("samples"), Row.number("period")};
  SamplesFound += Cost.Samples;
  const uint64_t Branches = Row.number("branches");
  IsBad |= Path.size() < (Branches != 0 ? 2 : 1);
  if (IsBad)
    return;
  if (Branches != 0) {
    Cost = {Branches, Branches};
    Context.BranchFrom = Path[1];
    Context.RunEnd = Path.size() > 2 ? Path[2] : LocationId();
    Path.resize(1);
  }
  Data.Samples.push_back({ContextId(Contexts(Context)), Path[0],
                          Path.size() == 1
                              ? Stack<LocationId>()
                              : Data.Stacks.add(std::span(Path).subspan(1)),
                          Cost});
}

void QueryResult::State::add(std::string_view Kind, std::string_view Line) {
  Json Tree;
  IsBad |= Trees.parse(Line.data(), Line.size()).get(Tree) != simdjson::SUCCESS;
  if (IsBad)
    return;
  const Columns Row(Tree, IsBad);
  if (Kind == "splits")
    addSplit(Row);
  else if (Kind == "events")
    addEvent(Row);
  else if (Kind == "objects")
    Objects[Row.number("id")] = Data.Objects.add(Row.details<MappedObject>());
  else if (Kind == "locations")
    addLocation(Row);
  else if (Kind == "samples")
    addSample(Row);
}

void QueryResult::State::addWaiting() {
  std::ranges::sort(Waiting);
  for (const std::string &Line : std::exchange(Waiting, {}))
    add(WaitingKind, Line);
}

QueryResult::QueryResult(std::string Name, std::string SplitBy)
    : Self(std::make_unique<State>(std::move(Name), std::move(SplitBy))) {}

QueryResult::~QueryResult() = default;

llvm::Error QueryResult::addRow(std::string_view Line) {
  const std::string_view Kind =
      llvm::StringRef(Line).split(":\"").second.split('"').first;
  if (Kind != Self->WaitingKind) {
    Self->addWaiting();
    Self->WaitingKind = Kind;
  }
  // Samples are most of the rows, and saving sorts them.
  if (Kind == "samples")
    Self->add(Kind, Line);
  else
    Self->Waiting.emplace_back(Line);
  return Self->IsBad
             ? damaged(Self->Name,
                       "a row makes no sense, or refers to one that is missing")
             : llvm::Error::success();
}

llvm::Expected<Profile> QueryResult::finish() && {
  if (llvm::Error Failure = addRow(""))
    return Failure;
  if (Self->SamplesFound != Self->SamplesWanted)
    return damaged(Self->Name,
                   "its tables hold " + llvm::Twine(Self->SamplesFound) +
                       " of the " + counted(Self->SamplesWanted, "sample") +
                       " that its profiles had");
  Profile &Data = Self->Data;
  if (Data.Inputs.empty())
    Data.Inputs.push_back(
        {.Path = Self->Name, .Header = {{RecordingInfo::ProfilesLabel, "0"}}});
  for (const std::string &Comm : std::move(Self->Comms).take())
    Data.Threads.push_back(
        {.Comm = Comm, .LastComm = Comm, .ProcessComm = Comm});
  Data.Strings = {std::move(Self->Strings).take()};
  Data.Contexts = {std::move(Self->Contexts).take()};
  Data.HasStacks = true;
  // Merging makes one function of those that several hosts' objects have.
  Query Everything{.Depth = Detail::Inlines};
  askForEveryDimension(Everything);
  Everything.MaxStack = UINT32_MAX;
  ProfileMerger Sum(Everything, {});
  Sum.add(Data);
  return std::move(Sum).finish();
}

llvm::Error checkCompaction(std::string_view Line, const std::string &Name) {
  simdjson::dom::parser Trees;
  Json Tree;
  bool IsBad =
      Trees.parse(Line.data(), Line.size()).get(Tree) != simdjson::SUCCESS;
  const Columns Row(Tree, IsBad);
  if (IsBad || Row.number("found") != Row.number("wanted") ||
      Row.number("dangling") != 0)
    return damaged(Name,
                   "its tables do not hold the samples that its profiles had");
  return llvm::Error::success();
}

} // namespace llperf::fleet
