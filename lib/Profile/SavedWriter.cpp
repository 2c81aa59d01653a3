// Writes a saved profile: a line of JSON for each row, with the members that
// SavedFormat.h lists.
#include "Profile/Saved.h"
#include "Profile/SavedFormat.h"
#include "Support/Interner.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace llperf {
namespace {

using namespace saved;

/// Writes the members of one object or tuple.
class MemberWriter {
public:
  MemberWriter(JsonWriter &Json, bool AsTuple) : Json(Json), AsTuple(AsTuple) {}

  template <typename T> void required(std::string_view Name, T &&Value) {
    if (!AsTuple)
      Json.key(Name);
    write(Value);
  }
  template <typename T>
  void field(std::string_view Name, T &Value, const T &Default = T()) {
    if constexpr (requires { Value.empty(); }) {
      if (AsTuple || !Value.empty())
        required(Name, Value);
    } else if (AsTuple || Value != Default) {
      required(Name, Value);
    }
  }

private:
  void write(std::integral auto Value) { Json.value(Value); }
  template <typename T>
    requires std::is_enum_v<T>
  void write(T Value) {
    Json.value(namesOf(Value).at(size_t(Value)));
  }
  void write(HexNumber Number) { Json.hex(Number.Value); }
  template <typename Space> void write(Address<Space> Where) {
    Json.hex(Where.Value);
  }
  void write(HexBytes Data) { Json.value(llvm::toHex(Data.Value, true)); }
  void write(BuildId &Value) { Json.value(Value.hex()); }
  template <typename T> void write(Id<T> Row) {
    Row ? Json.value(Row.Index) : Json.null();
  }
  void write(std::string &Text) {
    const auto *Start = reinterpret_cast<const llvm::UTF8 *>(Text.data());
    if (llvm::isLegalUTF8String(&Start, Start + Text.size()))
      Json.value(Text);
    else
      Json.object([&] { Json.member("hex", llvm::toHex(Text, true)); });
  }
  void write(std::optional<std::string> &Text) {
    if (Text)
      write(*Text);
  }
  template <typename T>
  void write(T &Rows)
    requires requires { Rows.emplace_back(); }
  {
    Json.beginArray();
    for (auto &Row : Rows)
      write(Row);
    Json.endArray();
  }
  template <typename T>
    requires(IsTuple<T> || std::same_as<T, FileFault> ||
             std::same_as<T, CodePart>)
  void write(T &Row) {
    IsTuple<T> ? Json.beginArray() : Json.beginObject();
    MemberWriter Inner(Json, IsTuple<T>);
    members(Inner, Row);
    IsTuple<T> ? Json.endArray() : Json.endObject();
  }

  JsonWriter &Json;
  bool AsTuple;
};

/// Row is a copy, since one list of members serves reading too.
template <typename T>
void writeLine(std::string &Out, std::string_view Type, T Row,
               std::optional<size_t> Number = std::nullopt) {
  JsonWriter Json(Out);
  Json.beginObject().member("type", Type);
  if (Number)
    Json.member("id", *Number);
  MemberWriter Line(Json, /*AsTuple=*/false);
  members(Line, Row);
  Json.endObject().endLine();
}

/// Parts differ only in their inputs.
StackedSample joinInputs(const Profile &Data,
                         std::span<const SampleCount *const> Parts) {
  const SampleCount &First = *Parts.front();
  StackedSample Row{.Context = Data.context(First), .Stack = {First.Where}};
  llvm::append_range(Row.Stack, First.Callers);
  Row.Touched = Data.access(Row.Context);
  if (Row.Context.Payload) {
    Row.Trace = Data.Payloads[Row.Context.Payload].Text;
    for (const FieldValueId Field : Data.Payloads[Row.Context.Payload].Fields)
      Row.Fields.push_back(Data.FieldValues[Field]);
  }
  for (const SampleCount *Part : Parts)
    Row.Cost += Part->Cost;
  for (const SampleCount *Part : Parts)
    if (const InputId From = Data.context(*Part).Input;
        From && Data.Inputs.size() > 1) {
      Row.Inputs.push_back({From.Index, Part->Cost.Samples});
      if (Part->Cost.Period != periodAtMean(Part->Cost.Samples, Row.Cost))
        Row.Inputs.back().push_back(Part->Cost.Period);
    }
  llvm::sort(Row.Inputs);
  return Row;
}

/// Sorted as text, since the order of the table depends on threads.
void writeSamples(std::string &Out, const Profile &Data) {
  Interner<SampleContext> Contexts;
  std::vector<uint32_t> ButForInput;
  for (SampleContext Context : Data.Contexts) {
    Context.Input = {};
    ButForInput.push_back(Contexts(Context));
  }
  Interner<std::tuple<uint32_t, LocationId, Stack<LocationId>>> Distinct;
  std::vector<llvm::SmallVector<const SampleCount *, 1>> PartsOfLine;
  for (const SampleCount &Sample : Data.Samples) {
    const uint32_t Line = Distinct(
        {ButForInput[Sample.Context.Index], Sample.Where, Sample.Callers});
    PartsOfLine.resize(Distinct.size());
    PartsOfLine[Line].push_back(&Sample);
  }
  std::string Text;
  for (const auto &Parts : PartsOfLine)
    writeLine(Text, Data.context(*Parts[0]).BranchFrom ? "branch" : "sample",
              joinInputs(Data, Parts));
  std::vector<std::string_view> Lines = contentLines(Text);
  llvm::sort(Lines);
  Out.reserve(Out.size() + Text.size() + 64);
  for (const std::string_view Line : Lines)
    Out.append(Line) += '\n';
}

} // namespace

template <typename T> std::string savedMembers(T Row) {
  std::string Text;
  JsonWriter Json(Text);
  MemberWriter Line(Json, /*AsTuple=*/false);
  Json.object([&] { members(Line, Row); });
  return Text;
}
template std::string savedMembers(Event);
template std::string savedMembers(MappedObject);

std::string savedProfileText(const Profile &Data, bool WithSourceText) {
  std::string Out;
  JsonWriter Json(Out);
  Json.object(
          [&] { Json.member("type", HeaderType).member("version", Version); })
      .endLine();
  // On every host, a recording tends to be called perf.data.
  absl::flat_hash_map<std::string_view, size_t> WithPath;
  for (const RecordingInfo &Input : Data.Inputs)
    ++WithPath[Input.Path];
  for (RecordingInfo Input : Data.Inputs) {
    if (WithPath[Input.Path] > 1 && !Input.SharesFile)
      Input.MergedFrom = Input.SavedIn;
    writeLine(Out, "input", Input);
  }
  plainTables(Data, [&]<typename T>(const char *Type, const Table<T> &Rows) {
    for (size_t Number = 0; Number < Rows.size(); ++Number) {
      T Row = Rows[Number];
      if constexpr (std::same_as<T, SourceFile>)
        if (!WithSourceText)
          Row.Text.reset();
      writeLine(Out, Type, std::move(Row), Number);
    }
  });
  for (size_t Number = 0; Number < Data.Locations.size(); ++Number) {
    const Location &Where = Data.Locations[Number];
    std::span<const Frame> Frames = Data.frames(Where);
    writeLine(Out, "location",
              FramedLocation{Where, {Frames.begin(), Frames.end()}}, Number);
  }
  writeSamples(Out, Data);
  Json.object([&] { Json.member("type", "end"); }).endLine();
  return Out;
}

} // namespace llperf
