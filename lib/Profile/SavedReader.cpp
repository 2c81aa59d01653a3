// Reads a saved profile. Most of one is symbols, locations and code that a
// given report never looks at, so their lines are only set aside at first. Once
// the samples have been read, those that something refers to are parsed.
#include "Profile/InputWarnings.h"
#include "Profile/Saved.h"
#include "Profile/SavedMembers.h"
#include "Support/Interner.h"
#include "Support/Text.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/SaveAndRestore.h"

#include <charconv>
#include <map>

namespace llperf {
namespace {

using namespace saved;

/// Our lines nest four deep.
constexpr int DeepestNesting = 32;
/// Each takes some 40 bytes while its line is read.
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

/// Takes `{"type":"TYPE","id":NUMBER,` from a line as we write it.
bool readStart(llvm::StringRef Line, llvm::StringRef &Type, int64_t &Number) {
  if (!Line.consume_front(R"({"type":")"))
    return false;
  std::tie(Type, Line) = Line.split('"');
  if (!Line.consume_front(R"(,"id":)"))
    return false;
  const auto [End, Error] = std::from_chars(Line.begin(), Line.end(), Number);
  return Error == std::errc() && End != Line.end() && *End == ',';
}

template <typename T>
constexpr bool IsReadLate =
    llvm::is_one_of<T, std::string, SourceFile, FunctionCode, Symbol,
                    Location>::value;

/// Whether a row that has just been read keeps the promises of its type.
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

/// Older profiles do not say these of their kernels.
void completeKernels(Profile &Data) {
  const RecordingInfo &First = Data.Inputs.front();
  const llvm::StringRef Machine = First.describe("arch");
  for (MappedObject &Object : Data.Objects) {
    if (Object.isInKernel() && Object.KernelRelease.empty())
      Object.KernelRelease = First.describe("os release");
    // perf takes `_text` or else `_stext`, which on x86 are at one address.
    if (Object.Kind == ObjectKind::Kernel && Object.ReferenceSymbol.empty() &&
        Object.ReferenceAddress.Value != 0 && Machine.contains("86"))
      Object.ReferenceSymbol = "_text";
  }
}

class Parser final : public SavedProfileReader, ReadState {
public:
  Parser(std::string Name, LineSource Lines)
      : Name(std::move(Name)), Lines(std::move(Lines)) {}

  llvm::Error advance();
  llvm::Error readHeader();
  const Profile &header() const override { return Data; }
  llvm::Expected<std::optional<Profile>> next(const Query &Asked,
                                              Diagnostics &Diags) override;

private:
  llvm::Error failure(const llvm::Twine &What) const {
    return makeError(Name + ": line " + llvm::Twine(LineNumber) + ": " + What);
  }
  llvm::Error parse();
  template <typename T> llvm::Error readRow(T &Row);
  template <typename T> llvm::Error readRow(T &Row, const Table<T> &Earlier);
  llvm::Error readRow(Location &Row, const Table<Location> &);
  template <typename T> llvm::Error addNumbered(Table<T> &Rows);
  template <typename T> llvm::Error readLate(const char *Kind, Table<T> &Rows);
  llvm::Error addSample();
  llvm::Error addLine();
  llvm::Error addLineAndAdvance() {
    llvm::Error Failure = addLine();
    return Failure ? std::move(Failure) : advance();
  }

  std::string Name;
  LineSource Lines;
  simdjson::dom::parser Trees;
  /// The line in hand. Its type is empty at the end, and it has no tree until
  /// it is parsed.
  size_t LineNumber = 0;
  llvm::StringRef Text, Type;
  int64_t Number = -1;
  std::optional<Json> Line;
  bool InProfile = false;

  struct LateLine {
    size_t Number;
    llvm::StringRef Text;
  };
  /// By type.
  std::map<std::string, std::vector<LateLine>, std::less<>> Late;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 1 << 16> LateTexts;

  Query Wanted;
  Interner<SampleContext> Contexts;
  Interner<DataAccess> Accesses;
  Interner<FieldValue> FieldValues;
  Interner<Payload> Payloads;
  bool HasSamples = false, SharesFile = false;
};

llvm::Error Parser::parse() {
  if (Line)
    return llvm::Error::success();
  std::string Excess = Text.size() > MostValues ? findExcess(Text) : "";
  simdjson::error_code Fault = simdjson::SUCCESS;
  if (Trees.max_depth() != DeepestNesting + 1)
    Fault = Trees.allocate(Text.size(), DeepestNesting + 1);
  if (Excess.empty() && !Fault)
    Fault = Trees.parse(Text.data(), Text.size()).get(Line.emplace());
  if (Fault)
    Excess = Fault == simdjson::MEMALLOC ? "out of memory" : findExcess(Text);
  if (!Excess.empty())
    return failure(Excess);
  if (!Fault)
    return llvm::Error::success();
  return failure(InProfile ? "not JSON; the saved profile is damaged"
                           : "neither a recording nor a saved profile, which "
                             "has one JSON object on each line (as from `jq "
                             "-c`)");
}

llvm::Error Parser::advance() {
  Line.reset();
  for (Type = Text = {}; Text.empty();) {
    ++LineNumber;
    auto Next = Lines.next();
    if (!Next)
      return failure(toString(Next.takeError()));
    if (!*Next)
      return llvm::Error::success();
    Text = llvm::StringRef(withoutByteOrderMark(**Next)).trim();
  }
  if (InProfile && !Lines.lacksLineFeed() && readStart(Text, Type, Number) &&
      !Type.empty())
    return llvm::Error::success();
  Type = {};
  if (LineNumber == 1 && Text.starts_with("PERFILE2"))
    return makeError(Name + ": a recording that was compressed whole; pipe it "
                            "in through `zstdcat`");
  if (Text.starts_with("PERFILE2") ||
      startsLikeZstd(llvm::arrayRefFromStringRef(Text)))
    return failure("a file of another kind is joined on here; give each of "
                   "them with -i");
  if (llvm::Error Failure = parse()) {
    if (!InProfile || !Lines.lacksLineFeed() || !findExcess(Text).empty())
      return Failure;
    consumeError(std::move(Failure)); // Cut short, which is told later.
    return llvm::Error::success();
  }
  if (std::string_view Found; !(*Line)["type"].get(Found))
    Type = Found;
  if ((*Line)["id"].get(Number))
    Number = -1;
  if (Type.empty())
    return failure("it has no \"type\", so this is not a saved profile; make "
                   "one with --format=profile");
  return llvm::Error::success();
}

template <typename T> llvm::Error Parser::readRow(T &Row) {
  if (llvm::Error Failure = parse())
    return Failure;
  MemberReader Members(*Line, *this);
  members(Members, Row);
  if (!BadMember.empty())
    return failure("the \"" + llvm::Twine(BadMember) + "\" of this " + Type +
                   " is missing, or not what it can be");
  return llvm::Error::success();
}

template <typename T>
llvm::Error Parser::readRow(T &Row, const Table<T> &Earlier) {
  if (llvm::Error Failure = readRow(Row))
    return Failure;
  return isSound(Row, Earlier)
             ? llvm::Error::success()
             : failure("this " + Type + " contradicts itself");
}

llvm::Error Parser::readRow(Location &Row, const Table<Location> &) {
  FramedLocation Framed;
  if (llvm::Error Failure = readRow(Framed))
    return Failure;
  if (Framed.Frames.size() > MostFramesAtLocation)
    return failure("more inlined frames than the limit of " +
                   llvm::Twine(MostFramesAtLocation));
  Framed.FirstFrame = Data.Frames.size();
  Framed.FrameCount = Framed.Frames.size();
  llvm::append_range(Data.Frames, Framed.Frames);
  Row = static_cast<const Location &>(Framed);
  return llvm::Error::success();
}

template <typename T> llvm::Error Parser::addNumbered(Table<T> &Rows) {
  if (Number != int64_t(referred<T>().size()))
    return failure("expected the " + Type + " with id " +
                   llvm::Twine(referred<T>().size()) +
                   "; only samples and branches can be removed or moved");
  if constexpr (IsReadLate<T>) {
    // Code is large, and most views have no use for it.
    const bool IsCode = llvm::is_one_of<T, FunctionCode, SourceFile>::value;
    if (!IsCode || Wanted.ExpectsCode)
      Late[Type.str()].push_back({LineNumber, Text.copy(LateTexts)});
  } else {
    T Row;
    if (llvm::Error Failure = readRow(Row, Rows))
      return Failure;
    Rows.add(std::move(Row));
  }
  // A line that is long enough to pass a limit is read in any case.
  referred<T>().push_back(std::same_as<T, Location> &&
                          Text.size() > 3 * MostFramesAtLocation);
  return llvm::Error::success();
}

template <typename T>
llvm::Error Parser::readLate(const char *Kind, Table<T> &Rows) {
  const llvm::SaveAndRestore Place(LineNumber);
  Type = Kind;
  const std::vector<LateLine> &Texts = Late[Kind];
  Rows.resize(Texts.size());
  for (size_t Row = 0; Row < Rows.size(); ++Row)
    if (referred<T>()[Row]) {
      LineNumber = Texts[Row].Number;
      Text = Texts[Row].Text;
      Line.reset();
      if (llvm::Error Failure = readRow(Rows[Row], Rows))
        return Failure;
    }
  return llvm::Error::success();
}

llvm::Error Parser::addSample() {
  StackedSample Row;
  if (llvm::Error Failure = readRow(Row))
    return Failure;
  SampleContext &Context = Row.Context;
  if (Row.Stack.empty() || bool(Context.BranchFrom) != (Type == "branch"))
    return failure("this " + Type + " has no stack, or the wrong \"from\"");
  HasSamples = true;
  if (!Wanted.countsEvent(Data.Events[Context.Event].Name) ||
      !Wanted.countsCpu(Context.Cpu) ||
      (Context.BranchFrom ? !Wanted.Branches
                          : Wanted.Branches && !Wanted.SamplesToo))
    return llvm::Error::success();

  if (Row.Touched != DataAccess())
    Context.Access = AccessId(Accesses(Row.Touched));
  Payload Traced{std::move(Row.Trace)};
  for (const FieldValue &Field : Row.Fields)
    Traced.Fields.emplace_back(FieldValues(Field));
  if (Traced != Payload())
    Context.Payload = PayloadId(Payloads(Traced));
  const Stack<LocationId> Callers =
      Row.Stack.size() == 1 ? Stack<LocationId>()
                            : Data.Stacks.add(std::span(Row.Stack).subspan(1));
  const auto Add = [&](InputId From, Weight Cost) {
    Context.Input = From;
    Data.Samples.push_back(
        {ContextId(Contexts(Context)), Row.Stack.front(), Callers, Cost});
  };
  // Whatever the parts do not account for came from an unknown input.
  Weight Rest = Row.Cost;
  for (const std::vector<uint64_t> &Part : Row.Inputs) {
    if (!Wanted.ByInput || Part.size() < 2 || Part[0] >= Data.Inputs.size())
      continue;
    const Weight Cost{
        Part[1], Part.size() > 2 ? Part[2] : periodAtMean(Part[1], Row.Cost)};
    if (Cost.Samples > Rest.Samples || Cost.Period > Rest.Period)
      continue;
    Add(InputId(Part[0]), Cost);
    Rest = Rest - Cost;
  }
  if (Rest.Samples != 0 || Rest.Period != 0 || Row.Inputs.empty())
    Add(Data.Inputs.size() == 1 ? InputId(0) : InputId(), Rest);
  return llvm::Error::success();
}

llvm::Error Parser::addLine() {
  if (Type == "sample" || Type == "branch")
    return addSample();
  if (Type == "location")
    return addNumbered(Data.Locations);
  if (Type == "input")
    return readRow(Data.Inputs.emplace_back(RecordingInfo{.SavedIn = Name}));
  // A type that we do not know was added later, and can be done without.
  llvm::Error Result = llvm::Error::success();
  plainTables(Data, [&](const char *Kind, auto &Rows) {
    if (Type == Kind && !Result)
      Result = addNumbered(Rows);
  });
  return Result;
}

llvm::Error Parser::readHeader() {
  if (Type != llvm::StringRef(HeaderType))
    return failure("neither a recording nor a saved profile, which starts "
                   "with a line of type \"" +
                   llvm::Twine(HeaderType) + "\"");
  if (llvm::Error Failure = parse())
    return Failure;
  int64_t Found = 0;
  if ((*Line)["version"].get(Found) || Found < 1)
    return failure("the saved profile does not give its version");
  if (Found > Version)
    return makeError(Name + ": a saved profile of version " +
                     llvm::Twine(Found) +
                     ", but this llperf reads up to version " +
                     llvm::Twine(Version) + "; upgrade llperf");
  InProfile = true;
  static_cast<ReadState &>(*this) = {};
  if (llvm::Error Failure = advance())
    return Failure;
  // What follows depends on the query.
  while (!llvm::is_contained<llvm::StringRef>(
      {"", "thread", "object", "source", "code", "sample", "branch", "end",
       llvm::StringRef(HeaderType)},
      Type))
    if (llvm::Error Failure = addLineAndAdvance())
      return Failure;
  if (Data.Inputs.empty())
    Data.Inputs.push_back({.Path = Name});
  return llvm::Error::success();
}

llvm::Expected<std::optional<Profile>> Parser::next(const Query &Asked,
                                                    Diagnostics &Diags) {
  if (!InProfile && Type.empty())
    return std::nullopt;
  if (!InProfile)
    if (llvm::Error Failure = readHeader())
      return Failure;
  Wanted = Asked;
  // One frame too many shows that a stack is to be cut.
  MostFrames = Wanted.Stacks ? size_t(Wanted.MaxStack) + 1 : 1;
  bool SawEnd = HasSamples = false;
  while (!Type.empty() && Type != llvm::StringRef(HeaderType)) {
    SawEnd |= Type == "end";
    if (llvm::Error Failure = addLineAndAdvance())
      return Failure;
  }

  // The line in hand may begin the next profile.
  const llvm::StringRef NextType = Type.empty() ? "" : HeaderType;
  const llvm::StringRef NextText = Text;
  // Each refers only to those that follow it here.
  llvm::Error Failure = readLate("location", Data.Locations);
  Failure = Failure ? std::move(Failure) : readLate("symbol", Data.Symbols);
  Failure = Failure ? std::move(Failure) : readLate("code", Data.Code);
  Failure = Failure ? std::move(Failure) : readLate("source", Data.Sources);
  Failure = Failure ? std::move(Failure) : readLate("string", Data.Strings);
  if (Failure)
    return Failure;
  if (!SawEnd && !HasSamples)
    return makeError(Name + ": the saved profile is cut short before its "
                            "samples; copy or export it again");
  std::tie(Type, Text, InProfile) = std::tuple(NextType, NextText, false);
  Line.reset();
  Late.clear();
  LateTexts.Reset();

  if (!Wanted.ExpectsCode)
    for (Symbol &Function : Data.Symbols)
      Function.Code = {};
  Data.Contexts = {std::exchange(Contexts, {}).take()};
  Data.Accesses = {std::exchange(Accesses, {}).take()};
  Data.FieldValues = {std::exchange(FieldValues, {}).take()};
  Data.Payloads = {std::exchange(Payloads, {}).take()};
  SharesFile |= Data.Inputs.size() > 1 || !Type.empty();
  for (RecordingInfo &Input : Data.Inputs)
    Input.SharesFile = SharesFile;
  completeKernels(Data);
  warnOfInput(Data, Name, Diags);
  if (!SawEnd) {
    Data.Inputs.back().noteDamage("its saved profile is cut short");
    Diags.warn(Name + ": the saved profile is cut short, so some samples are "
                      "missing; copy or export it again",
               "damaged");
  }
  return std::move(Data);
}

} // namespace

template <typename T> std::optional<T> fromSavedMembers(std::string_view Text) {
  simdjson::dom::parser Trees;
  Json Tree;
  if (Trees.parse(Text.data(), Text.size()).get(Tree))
    return std::nullopt;
  ReadState State;
  MemberReader Members(Tree, State);
  T Row;
  members(Members, Row);
  return State.BadMember.empty() ? std::optional(Row) : std::nullopt;
}
template std::optional<Event> fromSavedMembers(std::string_view);
template std::optional<MappedObject> fromSavedMembers(std::string_view);

bool SavedProfileReader::recognizes(std::span<const uint8_t> Start) {
  llvm::StringRef Text = withoutByteOrderMark(
      {reinterpret_cast<const char *>(Start.data()), Start.size()});
  return startsLikeZstd(Start) || Text.ltrim().starts_with("{");
}

llvm::Expected<std::unique_ptr<SavedProfileReader>>
SavedProfileReader::open(std::string Name, std::span<const uint8_t> Start,
                         ByteSource Bytes) {
  auto Reader = std::make_unique<Parser>(
      std::move(Name), LineSource(std::move(Bytes), startsLikeZstd(Start)));
  if (llvm::Error Failure = Reader->advance())
    return Failure;
  if (llvm::Error Failure = Reader->readHeader())
    return Failure;
  return std::unique_ptr<SavedProfileReader>(std::move(Reader));
}

} // namespace llperf
