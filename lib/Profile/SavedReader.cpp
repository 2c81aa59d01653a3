#include "Profile/CountTables.h"
#include "Profile/Saved.h"
#include "Profile/SavedFormat.h"
#include "Support/Diagnostics.h"
#include "Support/Interner.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <algorithm>
#include <utility>

namespace llperf {
namespace {

using namespace saved;
namespace json = llvm::json;

/// Our lines nest four deep. LLVM's parser recurses without a limit.
constexpr int DeepestNesting = 32;
/// It also takes some 40 bytes for each value.
constexpr size_t MostValues = 4'000'000;
constexpr size_t MostFramesAtLocation = 4096;

/// Which limit a line passes, or nothing.
std::string findExcess(std::string_view Line) {
  int Depth = 0;
  size_t Values = 0;
  bool InString = false;
  for (size_t At = 0; At < Line.size() && Depth <= DeepestNesting; ++At) {
    char Next = Line[At];
    InString ^= Next == '"';
    At += Next == '\\';
    if (InString)
      continue;
    Depth += (Next == '[' || Next == '{') - (Next == ']' || Next == '}');
    Values += Next == ',';
  }
  if (Depth > DeepestNesting)
    return "nested more than " + std::to_string(DeepestNesting) + " deep";
  if (Values > MostValues)
    return "more values than the limit of " + std::to_string(MostValues);
  return "";
}

/// Reads the members of one object or tuple. An id must be that of a row that
/// Known already has.
class MemberReader {
public:
  MemberReader(const json::Value &From, const Profile &Known,
               std::string_view &BadMember)
      : From(From), Known(Known), BadMember(BadMember) {}

  template <typename T> void required(std::string_view Name, T &&Into) {
    const json::Value *Member = find(Name);
    if ((!Member || !read(*Member, Into)) && BadMember.empty())
      BadMember = Name;
  }
  template <typename T>
  void field(std::string_view Name, T &Into, const T & /*Default*/ = T()) {
    const json::Value *Member = find(Name);
    if (Member && !Member->getAsNull() && !read(*Member, Into) &&
        BadMember.empty())
      BadMember = Name;
  }

private:
  const json::Value *find(std::string_view Name) {
    if (const json::Array *Tuple = From.getAsArray())
      return Position < Tuple->size() ? &(*Tuple)[Position++] : nullptr;
    const json::Object *Members = From.getAsObject();
    return Members ? Members->get(Name) : nullptr;
  }

  template <typename T> size_t rowsOf() const {
    size_t Count = std::same_as<T, Location>   ? Known.Locations.size()
                   : std::same_as<T, CodeLine> ? UINT32_MAX // See isSound.
                                               : 0;
    plainTables(Known, [&]<typename U>(const char *, const Table<U> &Rows) {
      Count += std::same_as<T, U> ? Rows.size() : 0;
    });
    return Count;
  }

  static bool read(const json::Value &Text, bool &Into) {
    Into = Text.getAsBoolean().value_or(false);
    return Text.getAsBoolean().has_value();
  }
  template <std::integral T>
  static bool read(const json::Value &Text, T &Into) {
    auto Take = [&](auto Number) {
      Into = static_cast<T>(Number);
      return std::in_range<T>(Number);
    };
    if (std::optional<int64_t> Number = Text.getAsInteger())
      return Take(*Number);
    std::optional<uint64_t> Large = Text.getAsUINT64();
    return Large && Take(*Large);
  }
  template <typename T>
    requires std::is_enum_v<T>
  static bool read(const json::Value &Text, T &Into) {
    const auto &Names = namesOf(Into);
    auto Found = llvm::find(Names, Text.getAsString().value_or(""));
    Into = Found == Names.end() ? T() : T(Found - Names.begin());
    return Found != Names.end();
  }
  static bool read(const json::Value &Text, HexNumber Into) {
    llvm::StringRef Digits = Text.getAsString().value_or("");
    return Digits.consume_front("0x") &&
           llvm::to_integer(Digits, Into.Value, 16);
  }
  template <typename Space>
  static bool read(const json::Value &Text, Address<Space> &Into) {
    return read(Text, HexNumber{Into.Value});
  }
  static bool read(const json::Value &Text, HexBytes Into) {
    return llvm::tryGetFromHex(Text.getAsString().value_or("?"), Into.Value);
  }
  static bool read(const json::Value &Text, BuildId &Into) {
    Into =
        BuildId::fromHex(Text.getAsString().value_or("")).value_or(BuildId());
    return !Into.empty();
  }
  static bool read(const json::Value &Text, std::string &Into) {
    if (const json::Object *Raw = Text.getAsObject())
      return Raw->get("hex") && read(*Raw->get("hex"), HexBytes{Into});
    Into = Text.getAsString().value_or("");
    return Text.getAsString().has_value();
  }
  static bool read(const json::Value &Text, std::optional<std::string> &Into) {
    return read(Text, Into.emplace());
  }
  template <typename T> bool read(const json::Value &Text, Id<T> &Into) {
    return read(Text, Into.Index) && Into.Index < rowsOf<T>();
  }
  template <typename T>
  bool read(const json::Value &Text, T &Into)
    requires(requires { Into.emplace_back(); })
  {
    const json::Array *Elements = Text.getAsArray();
    return Elements && llvm::all_of(*Elements, [&](const json::Value &Element) {
             return read(Element, Into.emplace_back());
           });
  }
  template <typename T>
    requires(IsTuple<T> || std::same_as<T, FileFault> ||
             std::same_as<T, CodePart>)
  bool read(const json::Value &Text, T &Into) {
    MemberReader Inner(Text, Known, BadMember);
    members(Inner, Into);
    return BadMember.empty() && (Text.getAsArray() || Text.getAsObject());
  }

  const json::Value &From;
  const Profile &Known;
  std::string_view &BadMember;
  size_t Position = 0;
};

/// Whether a row that is about to be added keeps the promises of its type.
template <typename T> bool isSound(const T &, const Table<T> &) { return true; }

bool isSound(const Event &Row, const Table<Event> &Earlier) {
  return Row.GroupLeader.Index == Earlier.size() ||
         (!Earlier.empty() && Earlier.back().GroupLeader == Row.GroupLeader);
}

bool isSound(const FunctionCode &Row, const Table<FunctionCode> &) {
  for (size_t Number = 0; Number < Row.Lines.size(); ++Number)
    if (CodeLineId Caller = Row.Lines[Number].Caller;
        Caller && Caller.Index >= Number)
      return false;
  auto ByOffset = [](auto &A, auto &B) { return A.Offset < B.Offset; };
  for (const CodePart &Part : Row.Parts)
    if (Part.Bytes.size() > Part.Size ||
        !llvm::is_sorted(Part.Rows, ByOffset) ||
        !llvm::is_sorted(Part.References, ByOffset) ||
        llvm::any_of(Part.Rows, [&](const CodeRow &Span) {
          return Span.Line && Span.Line.Index >= Row.Lines.size();
        }))
      return false;
  return !Row.Parts.empty();
}

} // namespace

class SavedProfileReader::Parser {
public:
  Parser(std::string Name, LineSource Lines)
      : Name(std::move(Name)), Lines(std::move(Lines)) {}

  llvm::Error advance();
  llvm::Error readHeader();
  llvm::Expected<std::optional<Profile>> readRest(Diagnostics &Diags);

  std::string Name;
  Profile Data;

private:
  llvm::Error failure(const llvm::Twine &What) const {
    return makeError(Name + ": line " + llvm::Twine(LineNumber) + ": " + What);
  }
  template <typename T> llvm::Error readRow(T &Row);
  template <typename T, typename Row>
  llvm::Error readNumbered(const Table<T> &Earlier, Row &Into);
  llvm::Error addLocation();
  llvm::Error addSample();
  llvm::Error addLine();
  llvm::Error addLineAndAdvance() {
    if (llvm::Error Failure = addLine())
      return Failure;
    return advance();
  }

  LineSource Lines;
  size_t LineNumber = 0;
  /// The line in hand and its type, which is empty at the end.
  json::Value Line = nullptr;
  llvm::StringRef Type;
  bool InProfile = false;
  std::optional<CountTables> Counts;
  Interner<FieldValue> FieldValues;
  Interner<Payload> Payloads;
};

llvm::Error SavedProfileReader::Parser::advance() {
  Type = {};
  for (llvm::StringRef Text; Text.empty();) {
    ++LineNumber;
    auto Next = Lines.next();
    if (!Next)
      return failure(toString(Next.takeError()));
    if (!*Next)
      return llvm::Error::success();
    Text = llvm::StringRef(withoutByteOrderMark(**Next)).trim();
    if (Text.empty())
      continue;
    if (LineNumber == 1 && Text.starts_with("PERFILE2"))
      return makeError(Name + ": a recording that was compressed whole; pipe "
                              "it in through `zstdcat`");
    if (Text.starts_with("PERFILE2") ||
        startsLikeZstd(llvm::arrayRefFromStringRef(Text)))
      return failure("a file of another kind is joined on here; give each of "
                     "them with -i");
    if (std::string Excess = findExcess(Text); !Excess.empty())
      return failure(Excess);
    llvm::Expected<json::Value> Parsed = json::parse(Text);
    if (!Parsed) {
      consumeError(Parsed.takeError());
      if (InProfile && Lines.lacksLineFeed()) // Cut short, which is told later.
        return llvm::Error::success();
      return failure(InProfile
                         ? "not JSON; the saved profile is damaged"
                         : "neither a recording nor a saved profile, which has "
                           "one JSON object on each line (as from `jq -c`)");
    }
    Line = std::move(*Parsed);
  }
  if (const json::Object *Members = Line.getAsObject())
    Type = Members->getString("type").value_or("");
  if (Type.empty())
    return failure("it has no \"type\", so this is not a saved profile; make "
                   "one with --format=profile");
  return llvm::Error::success();
}

template <typename T> llvm::Error SavedProfileReader::Parser::readRow(T &Row) {
  std::string_view BadMember;
  MemberReader Members(Line, Data, BadMember);
  members(Members, Row);
  if (!BadMember.empty())
    return failure("the \"" + llvm::Twine(BadMember) + "\" of this " + Type +
                   " is missing, or not what it can be");
  return llvm::Error::success();
}

template <typename T, typename Row>
llvm::Error SavedProfileReader::Parser::readNumbered(const Table<T> &Earlier,
                                                     Row &Into) {
  if (Line.getAsObject()->getInteger("id") != int64_t(Earlier.size()))
    return failure("expected the " + Type + " with id " +
                   llvm::Twine(Earlier.size()) +
                   "; only samples and branches can be removed or moved");
  return readRow(Into);
}

llvm::Error SavedProfileReader::Parser::addLocation() {
  FramedLocation Row;
  if (llvm::Error Failure = readNumbered(Data.Locations, Row))
    return Failure;
  if (Row.Frames.size() > MostFramesAtLocation)
    return failure("more inlined frames than the limit of " +
                   llvm::Twine(MostFramesAtLocation));
  Row.FirstFrame = Data.Frames.size();
  Row.FrameCount = Row.Frames.size();
  llvm::append_range(Data.Frames, Row.Frames);
  Data.Locations.add(static_cast<const Location &>(Row));
  return llvm::Error::success();
}

llvm::Error SavedProfileReader::Parser::addSample() {
  StackedSample Row;
  if (llvm::Error Failure = readRow(Row))
    return Failure;
  if (Row.Stack.empty() || bool(Row.Key.BranchFrom) != (Type == "branch"))
    return failure("this " + Type + " has no stack, or the wrong \"from\"");
  Row.Key.Where = Row.Stack.front();
  for (LocationId Where : llvm::reverse(Row.Stack))
    Row.Key.Stack = Counts->stack(Row.Key.Stack, Where);
  if (Row.Touched != DataAccess())
    Row.Key.Access = Counts->access(Row.Touched);
  Payload Traced{std::move(Row.Trace)};
  for (const FieldValue &Field : Row.Fields)
    Traced.Fields.emplace_back(FieldValues(Field));
  if (Traced != Payload())
    Row.Key.Payload = PayloadId(Payloads(Traced));
  Counts->count(Row.Key, Row.Cost);
  return llvm::Error::success();
}

llvm::Error SavedProfileReader::Parser::addLine() {
  if (Type == "sample" || Type == "branch")
    return addSample();
  if (Type == "location")
    return addLocation();
  if (Type == "input")
    return readRow(Data.Inputs.emplace_back(RecordingInfo{.SavedIn = Name}));
  // A type that we do not know was added later, and can be done without.
  llvm::Error Result = llvm::Error::success();
  plainTables(Data, [&]<typename T>(const char *Kind, Table<T> &Rows) {
    if (Type != Kind || Result)
      return;
    T Row;
    Result = readNumbered(Rows, Row);
    if (Result)
      return;
    if (!isSound(Row, Rows))
      Result = failure("this " + Type + " contradicts itself");
    Rows.add(std::move(Row));
  });
  return Result;
}

llvm::Error SavedProfileReader::Parser::readHeader() {
  if (Type != llvm::StringRef(HeaderType))
    return failure("neither a recording nor a saved profile, which starts "
                   "with a line of type \"" +
                   llvm::Twine(HeaderType) + "\"");
  int64_t Found = Line.getAsObject()->getInteger("version").value_or(0);
  if (Found < 1)
    return failure("the saved profile does not give its version");
  if (Found > Version)
    return makeError(Name + ": a saved profile of version " +
                     llvm::Twine(Found) +
                     ", but this llperf reads up to version " +
                     llvm::Twine(Version) + "; upgrade llperf");
  InProfile = true;
  Data = {};
  Counts.emplace();
  if (llvm::Error Failure = advance())
    return Failure;
  while (!llvm::is_contained<llvm::StringRef>(
      {"", "thread", "object", "end", llvm::StringRef(HeaderType)}, Type))
    if (llvm::Error Failure = addLineAndAdvance())
      return Failure;
  if (Data.Inputs.empty())
    Data.Inputs.push_back({.Path = Name});
  return llvm::Error::success();
}

llvm::Expected<std::optional<Profile>>
SavedProfileReader::Parser::readRest(Diagnostics &Diags) {
  if (!InProfile && Type.empty())
    return std::nullopt;
  if (!InProfile)
    if (llvm::Error Failure = readHeader())
      return Failure;
  bool SawEnd = false;
  while (!Type.empty() && Type != llvm::StringRef(HeaderType)) {
    SawEnd |= Type == "end";
    if (llvm::Error Failure = addLineAndAdvance())
      return Failure;
  }
  InProfile = false;
  Table<Location> Locations = std::move(Data.Locations);
  std::move(*Counts).moveInto(Data);
  Data.Locations = std::move(Locations);
  Data.FieldValues = {std::exchange(FieldValues, {}).take()};
  Data.Payloads = {std::exchange(Payloads, {}).take()};
  if (!SawEnd && Data.Samples.empty())
    return makeError(Name + ": the saved profile is cut short before its "
                            "samples; copy or export it again");
  if (!SawEnd) {
    Data.Inputs.back().noteDamage("its saved profile is cut short");
    Diags.warn(Name + ": the saved profile is cut short, so some samples are "
                      "missing; copy or export it again");
  }
  return std::move(Data);
}

bool SavedProfileReader::recognizes(std::span<const uint8_t> Start) {
  llvm::StringRef Text = withoutByteOrderMark(
      {reinterpret_cast<const char *>(Start.data()), Start.size()});
  return startsLikeZstd(Start) || Text.ltrim().starts_with("{");
}

SavedProfileReader::SavedProfileReader(std::unique_ptr<Parser> Self)
    : Self(std::move(Self)) {}

SavedProfileReader::~SavedProfileReader() = default;

llvm::Expected<std::unique_ptr<SavedProfileReader>>
SavedProfileReader::open(std::string Name, std::span<const uint8_t> Start,
                         ByteSource Bytes) {
  auto Self = std::make_unique<Parser>(
      std::move(Name), LineSource(std::move(Bytes), startsLikeZstd(Start)));
  if (llvm::Error Failure = Self->advance())
    return Failure;
  if (llvm::Error Failure = Self->readHeader())
    return Failure;
  return std::unique_ptr<SavedProfileReader>(
      new SavedProfileReader(std::move(Self)));
}

const std::string &SavedProfileReader::name() const { return Self->Name; }

const Profile &SavedProfileReader::header() const { return Self->Data; }

llvm::Expected<std::optional<Profile>>
SavedProfileReader::next(Diagnostics &Diags) {
  return Self->readRest(Diags);
}

} // namespace llperf
