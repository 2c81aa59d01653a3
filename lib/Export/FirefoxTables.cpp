#include "Export/FirefoxTables.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

/// Breakpad's form of a build id: its first 16 bytes as a GUID, whose first
/// three fields are little-endian, and then an age of zero.
static std::string breakpadId(const BuildId &Id) {
  std::string Bytes(Id.bytes());
  Bytes.resize(16);
  for (const auto &[First, End] : {std::pair(0, 4), {4, 6}, {6, 8}})
    std::reverse(Bytes.begin() + First, Bytes.begin() + End);
  return llvm::toHex(Bytes) + "0";
}

/// Returns each site's.
std::vector<uint32_t> FirefoxCode::numberFunctions() {
  const SiteTable &Sites = Samples.sites();
  Interner<std::pair<std::string, uint32_t>> Known;
  std::vector<uint32_t> Numbers =
      Sites.map(/*ByAddress=*/false, [&](SiteId Which) {
        const LocationId Where = Sites[Which].Where;
        return Known(
            {Samples.shownName(Which),
             Where ? LibraryOf[Data.Locations[Where].Object.Index] : NoIndex});
      });
  for (auto &[Name, Library] : std::move(Known).take())
    Functions.push_back({std::move(Name), Library});

  absl::flat_hash_map<std::pair<uint32_t, StringId>, size_t> Votes;
  std::vector<size_t> Most(Functions.size());
  for (size_t I = 0; I < Data.Locations.size(); ++I)
    for (const SiteId Which : Sites.frames(LocationId(I))) {
      const Frame *Source = Sites[Which].Source;
      const uint32_t Number = Numbers[Which.Index];
      if (Source && Source->File &&
          ++Votes[{Number, Source->File}] > Most[Number]) {
        ++Most[Number];
        Functions[Number].File = Source->File;
      }
    }
  return Numbers;
}

FirefoxCode::FirefoxCode(const View &Samples, std::span<const EventId> Events)
    : Samples(Samples), Data(Samples.profile()) {
  Interner<std::pair<std::string_view, BuildId>> Known;
  for (const MappedObject &Object : Data.Objects) {
    const bool IsCode =
        !Object.isMarker() && Object.Kind != ObjectKind::Unknown;
    LibraryOf.push_back(IsCode ? Known({Object.Name, Object.Id}) : NoIndex);
    if (LibraryOf.back() == Libraries.size())
      Libraries.emplace_back(LibraryOf.size() - 1);
  }

  const SiteTable &Sites = Samples.sites();
  const std::vector<uint32_t> FunctionOf = numberFunctions();
  Interner<FrameKey> Distinct;
  Grouping How{Samples.groupByEvent(Events),
               std::vector<uint32_t>(Sites.size(), NoIndex)};
  const auto Add = [&](SiteId Which, uint32_t Depth, SymbolId Symbol) {
    const uint32_t Number = FunctionOf[Which.Index];
    const Frame *Source = Sites[Which].Source;
    const bool HasLine = Source && Source->File == Functions[Number].File;
    How.ClassOfSite[Which.Index] =
        Distinct({Number, HasLine ? Source->Line : 0, Depth,
                  Functions[Number].Library == NoIndex ? SymbolId() : Symbol,
                  kindOfSite(Samples, Which)});
  };
  Add(Sites.truncatedRoot(), 0, {});
  Add(Sites.allHidden(), 0, {});
  for (const auto [Number, Where] : llvm::enumerate(Data.Locations))
    for (const auto [Depth, Which] :
         llvm::enumerate(Sites.frames(LocationId(Number))))
      Add(Which, Depth, Where.Function);
  Frames = std::move(Distinct).take();
  Tree.emplace(Samples, std::move(How));
}

void FirefoxCode::writeLibraries(JsonWriter &Json) const {
  Json.objectLines(0, Libraries, [&](ObjectId Which) {
    const MappedObject &Object = Data.Objects[Which];
    const BuildId Id = Object.recordedId();
    Json.member("name", Object.Name).member("path", Object.Path);
    Json.member("debugName", Object.Name).member("debugPath", Object.Path);
    Json.member("arch", "").member("breakpadId", breakpadId(Id));
    Json.member("codeId", Id.empty() ? std::nullopt : std::optional(Id.hex()));
  });
}

std::optional<uint32_t> FirefoxTables::Subset::operator()(uint32_t Row) {
  if (Row == NoIndex)
    return std::nullopt;
  if (!has(Row)) {
    Numbers[Row] = Rows.size();
    Rows.push_back(Row);
  }
  return Numbers[Row];
}

void FirefoxTables::Subset::clear() {
  for (const uint32_t Row : std::exchange(Rows, {}))
    Numbers[Row] = NoIndex;
}

FirefoxTables::FirefoxTables(const FirefoxCode &Code)
    : Code(Code), Nodes(Code.Tree->Nodes.size()), Frames(Code.Frames.size()),
      Functions(Code.Functions.size()), Symbols(Code.Data.Symbols.size()),
      Libraries(Code.Libraries.size()) {}

std::optional<uint32_t> FirefoxTables::stackOf(size_t Row) {
  const uint32_t Last = Code.nodeOf(Row);
  // A caller must come before its callees.
  for (uint32_t Node = Last; Node != 0 && !Nodes.has(Node);
       Node = Code.Tree->Nodes[Node].Caller)
    Missing.push_back(Node);
  for (; !Missing.empty(); Missing.pop_back())
    Nodes(Missing.back());
  return Nodes(Last == 0 ? NoIndex : Last);
}

void FirefoxTables::writeFrames(JsonWriter &Json) {
  const auto Of = [&](uint32_t Row) -> auto & { return Code.Frames[Row]; };
  Columns(Json, "frameTable", Frames.rows())
      .add("func",
           [&](uint32_t Row) { return Functions(std::get<0>(Of(Row))); })
      .add("line",
           [&](uint32_t Row) {
             const uint32_t Line = std::get<1>(Of(Row));
             return Line == 0 ? std::nullopt : std::optional(Line);
           })
      .add("inlineDepth", [&](uint32_t Row) { return std::get<2>(Of(Row)); })
      .add("nativeSymbol",
           [&](uint32_t Row) {
             return Symbols(std::get<SymbolId>(Of(Row)).Index);
           })
      .add("category",
           [&](uint32_t Row) { return int(std::get<CodeKind>(Of(Row))); })
      .fill("subcategory", "0")
      .fill("address", "-1")
      .fill("column", "null")
      .fill("innerWindowID", "0");
}

void FirefoxTables::writeFunctions(JsonWriter &Json) {
  constexpr const char *LibraryType = "1";
  const auto Of = [&](uint32_t Row) -> auto & { return Code.Functions[Row]; };
  Columns(Json, "funcTable", Functions.rows())
      .add("name", [&](uint32_t Row) { return string(Of(Row).Name); })
      .add("resource",
           [&](uint32_t Row) {
             return int32_t(Libraries(Of(Row).Library).value_or(NoIndex));
           })
      .add("fileName",
           [&](uint32_t Row) {
             const StringId File = Of(Row).File;
             return File ? std::optional(string(Code.Data.Strings[File]))
                         : std::nullopt;
           })
      .fill("isJS", "false")
      .fill("relevantForJS", "false")
      .fill("lineNumber", "null")
      .fill("columnNumber", "null");
  Columns(Json, "resourceTable", Libraries.rows())
      .add("lib", std::identity())
      .add("name",
           [&](uint32_t Row) {
             return string(Code.Data.Objects[Code.Libraries[Row]].Name);
           })
      .fill("host", "null")
      .fill("type", LibraryType);
}

/// Through these the reader says what a frame was inlined into.
void FirefoxTables::writeSymbols(JsonWriter &Json) {
  const auto Of = [&](uint32_t Row) -> auto & {
    return Code.Data.Symbols[Row];
  };
  Columns(Json, "nativeSymbols", Symbols.rows())
      .add("libIndex",
           [&](uint32_t Row) { return Code.LibraryOf[Of(Row).Object.Index]; })
      .add("name",
           [&](uint32_t Row) {
             return string(Code.Samples.names()[Of(Row).Name]);
           })
      // A kernel's whole address would not fit a JavaScript number.
      .add("address",
           [&](uint32_t Row) { return uint32_t(Of(Row).Start.Value); })
      .add("functionSize", [&](uint32_t Row) { return Of(Row).Size; });
}

void FirefoxTables::write(JsonWriter &Json) {
  const auto Of = [&](uint32_t Row) { return Code.Tree->Nodes[Row]; };
  Columns(Json, "stackTable", Nodes.rows())
      .add("frame", [&](uint32_t Row) { return Frames(Of(Row).Frame.Index); })
      .add("prefix", [&](uint32_t Row) {
        return Nodes(Of(Row).Caller == 0 ? NoIndex : Of(Row).Caller);
      });
  writeFrames(Json);
  writeFunctions(Json);
  writeSymbols(Json);
  Json.key("stringArray").array(std::exchange(Strings, {}).take());
  for (Subset *Table : {&Nodes, &Frames, &Functions, &Symbols, &Libraries})
    Table->clear();
}

} // namespace llperf
