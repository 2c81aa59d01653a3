#include "Export/Script.h"

#include "Export/ScriptBranches.h"
#include "Keys/DataSource.h"
#include "Support/OrderedOutput.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

namespace llperf {
namespace {

using Field = ScriptField;

constexpr std::array<llvm::StringRef, 21> FieldNames = {
    "comm",    "pid",        "tid",       "cpu",  "misc",     "time",
    "period",  "event",      "trace",     "addr", "data_src", "weight",
    "ip",      "sym",        "symoff",    "dso",  "dsoff",    "srcline",
    "brstack", "brstacksym", "brstackoff"};
/// By CpuMode.
constexpr std::array ModeLetters = {"", "K", "U", "H", "G", "g"};

/// About how much text one task makes.
constexpr size_t BlockBytes = 256 << 10;
/// About how much the branches of one sample add.
constexpr size_t BranchTextSize = 1024;

void appendPadded(std::string &Out, std::string_view Text, size_t Width,
                  char Fill = ' ') {
  if (Text.size() < Width)
    Out.append(Width - Text.size(), Fill);
  Out += Text;
}

void appendNumber(std::string &Out, std::integral auto Value, size_t Width,
                  char Fill = ' ', int Base = 10) {
  std::array<char, 24> Digits;
  char *End = std::to_chars(Digits.begin(), Digits.end(), Value, Base).ptr;
  appendPadded(Out, {Digits.data(), End}, Width, Fill);
}

void appendOffset(std::string &Out, uint64_t Offset) {
  appendNumber(Out += "+0x", Offset, 0, ' ', 16);
}

/// Makes the text of each thread, event and location once.
class ScriptText {
public:
  ScriptText(const View &Samples, std::span<const EventId> Events,
             const ScriptOptions &Options);

  size_t estimateSize(const SampleCount &Row) const {
    const SampleContext &Key = Data.context(Row);
    return 160 + (Branches ? BranchTextSize : 0) +
           Row.Callers.size() * MeanChainText +
           (Key.Payload ? Data.Payloads[Key.Payload].Text.size() : 0);
  }
  /// Time is the one to show.
  void append(std::string &Out, const ListedSample &Sample,
              uint64_t Time) const;
  void append(std::string &Out, const ListedRecord &Listed,
              uint64_t Time) const;

private:
  bool shows(Field Which) const { return Options.shows(Which); }
  bool showsChain(const Event &Counted) const {
    return Data.HasStacks && Counted.HasCallChains && !Options.HideCallChains;
  }
  /// A tracepoint's period is one and its address always the same, so perf
  /// leaves them out unless they are asked for.
  bool showsFor(const Event &Counted, Field Which) const {
    return shows(Which) && (Counted.Fields.empty() ||
                            (Options.Named & ScriptOptions::bit(Which)));
  }
  void appendStart(std::string &Out, const Event &Counted, int32_t Cpu,
                   CpuMode Mode, uint64_t Time) const;
  void appendAccess(std::string &Out, const SampleContext &Key) const;
  void appendVariable(std::string &Out, const DataAccess &Touched) const;
  std::string threadText(const Thread &Task) const;
  void appendFrame(std::string &Out, SiteId Which) const;

  const View &Samples;
  const Profile &Data;
  const SiteTable &Sites;
  const ScriptOptions &Options;
  std::vector<std::string> ThreadTexts, RecordThreadTexts, EventTexts,
      SymbolNames, InlinedNames;
  /// By location: on the sample's line, and as lines of a chain.
  std::vector<std::string> SampledTexts, ChainTexts;
  size_t MeanChainText = 0;
  bool AnyChains = false;
  std::optional<BranchText> Branches;
};

ScriptText::ScriptText(const View &Samples, std::span<const EventId> Events,
                       const ScriptOptions &Options)
    : Samples(Samples), Data(Samples.profile()), Sites(Samples.sites()),
      Options(Options), EventTexts(Data.Events.size()),
      SymbolNames(Data.Symbols.size()), InlinedNames(Data.Strings.size()),
      SampledTexts(Data.Locations.size()), ChainTexts(Data.Locations.size()) {
  size_t EventWidth = 0;
  for (const Event &Counted : Data.Events)
    EventWidth = std::max(EventWidth, Counted.Name.size());
  bool AnyWithout = false;
  for (EventId Event : Events) {
    appendPadded(EventTexts[Event.Index], terminalSafe(Data.Events[Event].Name),
                 EventWidth);
    EventTexts[Event.Index] += ": ";
    const bool HasChains = showsChain(Data.Events[Event]);
    AnyChains |= HasChains;
    AnyWithout |= !HasChains;
  }
  for (const Thread &Task : Data.Threads)
    ThreadTexts.push_back(threadText(Task));
  for (const RecordLook &Look : Data.RecordLooks)
    RecordThreadTexts.push_back(threadText(Look.Task));

  parallelFor(Samples.threads(), SymbolNames.size(), [&](size_t Row, unsigned) {
    SymbolNames[Row] =
        terminalSafe(demangle(Data.Symbols[Row].Name, Options.Names));
  });
  for (const Frame &Source : Data.Frames)
    if (Source.Function && InlinedNames[Source.Function.Index].empty())
      InlinedNames[Source.Function.Index] =
          terminalSafe(demangle(Data.Strings[Source.Function], Options.Names));
  parallelFor(
      Samples.threads(), Data.Locations.size(), [&](size_t Row, unsigned) {
        if (AnyWithout)
          appendFrame(SampledTexts[Row] += ' ',
                      SiteTable::sampled(LocationId(Row)));
        if (!AnyChains)
          return;
        for (SiteId Which : llvm::reverse(Sites.frames(LocationId(Row)))) {
          if (Samples.hides(Which))
            continue;
          appendFrame(ChainTexts[Row] += '\t', Which);
          ChainTexts[Row] += '\n';
        }
      });
  for (const std::string &Text : ChainTexts)
    MeanChainText += Text.size();
  MeanChainText /= ChainTexts.size() + 1;
  if (Options.showsBranches())
    Branches.emplace(Data, Options, SymbolNames);
}

std::string ScriptText::threadText(const Thread &Task) const {
  std::string Out;
  if (shows(Field::Comm)) {
    appendPadded(Out, terminalSafe(Task.Comm), AnyChains ? 0 : 16);
    Out += ' ';
  }
  if (shows(Field::Pid) && shows(Field::Tid)) {
    appendNumber(Out, Task.Pid, 7);
    std::string Tid = std::to_string(Task.Tid);
    Tid.resize(std::max<size_t>(Tid.size(), 7), ' ');
    Out += "/" + Tid + " ";
  } else if (shows(Field::Pid) || shows(Field::Tid)) {
    appendNumber(Out, shows(Field::Pid) ? Task.Pid : Task.Tid, 7);
    Out += ' ';
  }
  return Out;
}

void ScriptText::appendFrame(std::string &Out, SiteId Which) const {
  const Site &Place = Sites[Which];
  const Location &Where = Data.Locations[Place.Where];
  const MappedObject &Object = Data.Objects[Where.Object];
  appendNumber(Out, Where.RanAt.Value, 16, ' ', 16);
  if (shows(Field::Sym)) {
    Out += ' ';
    if (Place.Inlined && Place.Source->Function)
      Out += InlinedNames[Place.Source->Function.Index];
    else
      Out += Where.Function ? SymbolNames[Where.Function.Index] : "[unknown]";
    if (shows(Field::SymOff) && Where.Function)
      appendOffset(Out, Where.Address - Data.Symbols[Where.Function].Start);
  }
  if (shows(Field::Dso) && !Place.Inlined) {
    appendTerminalSafe(Out += " (", Object.Path);
    if (shows(Field::DsoOff) && Object.Kind == ObjectKind::File)
      appendOffset(Out, Where.Position);
    Out += ')';
  }
  if (shows(Field::SrcLine) && Object.Kind != ObjectKind::Unknown) {
    Out += "\n  ";
    if (Place.Source && Place.Source->File) {
      std::string_view File = Data.Strings[Place.Source->File];
      appendTerminalSafe(Out, File.substr(File.rfind('/') + 1));
      appendNumber(Out += ':', Place.Source->Line, 0);
    } else {
      appendTerminalSafe(Out, Object.Name);
      appendNumber(Out += '[', Where.Address.Value, 0, ' ', 16);
      Out += ']';
    }
  }
  if (Place.Inlined)
    Out += " (inlined)";
}

void ScriptText::appendAccess(std::string &Out,
                              const SampleContext &Key) const {
  constexpr size_t SourceWidth = 83;
  const Event &Counted = Data.Events[Key.Event];
  const DataAccess Touched = Data.access(Key);
  if (shows(Field::Addr) && Counted.HasDataAddress) {
    appendNumber(Out, Touched.Address.Value, 16, ' ', 16);
    // Hardware's addresses are left bare, as in perf.
    if (!Counted.HasDataSource && Touched.Mapping)
      appendVariable(Out, Touched);
  }
  if (shows(Field::DataSource) && Counted.HasDataSource) {
    const DataSource Source{Touched.Source};
    const size_t Start = Out.size();
    appendNumber(Out, Source.Bits, 16, ' ', 16);
    Out += " |OP " + Source.operation() + "|LVL " + Source.level() + "|SNP " +
           Source.snoop() + "|TLB " + Source.tlb() + "|LCK " + Source.locked() +
           "|BLK  " + Source.blocked();
    Out.resize(std::max(Out.size(), Start + SourceWidth), ' ');
  }
  if (shows(Field::Weight) && Counted.HasLatency)
    appendNumber(Out, Touched.Latency, 16);
}

void ScriptText::appendVariable(std::string &Out,
                                const DataAccess &Touched) const {
  const Location *Where =
      Touched.Variable ? &Data.Locations[Touched.Variable] : nullptr;
  if (shows(Field::Sym) && Where && isNamed(*Where)) {
    (Out += ' ') += SymbolNames[Where->Function.Index];
    if (shows(Field::SymOff))
      appendOffset(Out, Where->Address - Data.Symbols[Where->Function].Start);
  } else if (shows(Field::Sym)) {
    Out += " [unknown]";
  }
  if (shows(Field::Dso)) {
    appendTerminalSafe(Out += " (", Data.Objects[Touched.Mapping].Path);
    Out += ')';
  }
}

void ScriptText::appendStart(std::string &Out, const Event &Counted,
                             int32_t Cpu, CpuMode Mode, uint64_t Time) const {
  if (shows(Field::Cpu) && Counted.HasCpu) {
    appendNumber(Out += '[', Cpu, 3, '0');
    Out += "] ";
  }
  if (shows(Field::Misc)) {
    std::string_view Letter = ModeLetters[size_t(Mode)];
    Out.append(Letter).append(6 - Letter.size(), ' ');
  }
  if (shows(Field::Time) && Counted.HasTime) {
    uint64_t Fraction = Time % 1'000'000'000;
    appendNumber(Out, Time / 1'000'000'000, 5);
    appendNumber(Out += '.', Options.Nanoseconds ? Fraction : Fraction / 1000,
                 Options.Nanoseconds ? 9 : 6, '0');
    Out += ": ";
  }
}

void ScriptText::append(std::string &Out, const ListedRecord &Listed,
                        uint64_t Time) const {
  const RecordLook &Look = Data.RecordLooks[Listed.Look];
  Out += RecordThreadTexts[Listed.Look];
  appendStart(Out, {.HasCpu = Look.Cpu >= 0, .HasTime = true}, Look.Cpu,
              CpuMode::Unknown, Time);
  appendTerminalSafe(Out, Look.Text);
  Out += '\n';
}

void ScriptText::append(std::string &Out, const ListedSample &Sample,
                        uint64_t Time) const {
  const SampleCount &Row = Data.Samples[Sample.Row];
  const SampleContext &Key = Data.context(Row);
  const Event &Counted = Data.Events[Key.Event];
  Out += ThreadTexts[Key.Thread.Index];
  appendStart(Out, Counted, Key.Cpu, Data.Locations[Row.Where].Mode, Time);
  if (showsFor(Counted, Field::Period) ||
      (shows(Field::Period) && !Counted.WeighedBy.empty())) {
    appendNumber(Out, Sample.Period, 10);
    Out += ' ';
  }
  if (shows(Field::Event))
    Out += EventTexts[Key.Event.Index];
  if (shows(Field::Trace) && Key.Payload)
    appendTerminalSafe(Out, Data.Payloads[Key.Payload].Text);
  if (Key.Access)
    appendAccess(Out, Key);
  if (shows(Field::Ip) && showsChain(Counted)) {
    (Out += '\n') += ChainTexts[Row.Where.Index];
    for (const LocationId Caller : Row.Callers)
      Out += ChainTexts[Caller.Index];
  } else if (showsFor(Counted, Field::Ip)) {
    const LocationId Own = Sites[Samples.own(Sample.Row)].Where;
    Out += Own ? std::string_view(SampledTexts[Own.Index]) : "";
  }
  if (Branches)
    Branches->append(Out, Sample);
  Out += '\n';
}

/// A place among the samples and the other records, which are in one order.
class ScriptCursor {
public:
  ScriptCursor(const Profile &Data, const ScriptOptions &Options)
      : Samples(Data.Listing), Records(Data.Records), Options(&Options) {}

  size_t left() const { return Samples.size() + Records.size(); }

  /// Moves past the next one, and gives it to Visit.
  void next(auto Visit) {
    if (Records.empty() ||
        (!Samples.empty() && std::tie(Samples[0].Time, Samples[0].Number) <
                                 std::tie(Records[0].Time, Records[0].Number)))
      Visit(std::exchange(Samples, Samples.subspan(1))[0]);
    else
      Visit(std::exchange(Records, Records.subspan(1))[0]);
  }

  /// Call it for each line that is shown.
  uint64_t shownTime(uint64_t Time) {
    if (!Options->RelativeTimes && !Options->DeltaTimes)
      return Time;
    const uint64_t Shown = Origin == 0 ? 0 : Time - Origin;
    if (Origin == 0 || Options->DeltaTimes)
      Origin = Time;
    return Shown;
  }

private:
  std::span<const ListedSample> Samples;
  std::span<const ListedRecord> Records;
  const ScriptOptions *Options;
  uint64_t Origin = 0;
};

} // namespace

std::string ScriptOptions::fieldNames() { return llvm::join(FieldNames, ", "); }

llvm::Error ScriptOptions::chooseFields(std::string_view List) {
  bool Replaced = false;
  for (llvm::StringRef Name : llvm::split(List, ',')) {
    Name = Name.trim();
    bool Removes = Name.consume_front("-");
    if (!Removes && !Name.consume_front("+") && !std::exchange(Replaced, true))
      Fields = 0;
    auto Found = llvm::find(FieldNames, Name.lower());
    if (Found == FieldNames.end())
      return makeError("no field `" + Name + "`; the fields are " +
                       fieldNames());
    uint32_t Bit = bit(Field(Found - FieldNames.begin()));
    Fields = Removes ? Fields & ~Bit : Fields | Bit;
    Named = Removes ? Named & ~Bit : Named | Bit;
  }
  if (Named >= bit(Field::Sym) && !shows(Field::Ip) && !shows(Field::Addr) &&
      !showsBranches())
    return makeError("sym, symoff, dso, dsoff and srcline describe an address, "
                     "so they need the field ip");
  return llvm::Error::success();
}

llvm::Error askForScript(const ScriptOptions &Options,
                         const FilterSettings &Filters, const Profile &Headers,
                         std::span<const EventId> Events, Query &Wanted) {
  for (auto [Which, Source] :
       {std::pair(Field::Cpu, Recorded::Cpu),
        std::pair(Field::Time, Recorded::Time),
        std::pair(Field::Addr, Recorded::DataAddress),
        std::pair(Field::DataSource, Recorded::DataSource),
        std::pair(Field::Weight, Recorded::Latency),
        std::pair(Field::BrStack, Recorded::Branches),
        std::pair(Field::BrStackSym, Recorded::Branches),
        std::pair(Field::BrStackOff, Recorded::Branches)})
    if (Options.Named & ScriptOptions::bit(Which))
      if (llvm::Error Lack =
              require(Headers, Events, Source,
                      "the field " + FieldNames[size_t(Which)].str()))
        return Lack;
  Wanted.Listing = Wanted.ListsAsRecorded = true;
  Wanted.Records = Options.Records;
  Wanted.ByCpu |= Options.shows(Field::Cpu);
  Wanted.Payloads.Text |= Options.shows(Field::Trace) &&
                          anyHolds(Headers, Events, Recorded::Payloads);
  const bool ShowsData = Options.shows(Field::Addr);
  Wanted.Accesses.add({.Variable = ShowsData && Options.shows(Field::Sym),
                       .Source = Options.shows(Field::DataSource),
                       .Latency = Options.shows(Field::Weight),
                       .AddressMask = ShowsData ? AccessParts::Byte : 0});
  Wanted.Branches = Wanted.SamplesToo = Options.showsBranches();
  if (Options.shows(Field::BrStackSym))
    Wanted.Depth = std::max(Wanted.Depth, Detail::Symbols);
  if (!Options.shows(Field::Ip) && !ShowsData)
    return llvm::Error::success();
  Wanted.Depth =
      std::max(Wanted.Depth, Options.shows(Field::SrcLine) ? Detail::Lines
                             : Options.shows(Field::Sym)   ? Detail::Symbols
                                                           : Detail::Objects);
  if (Options.shows(Field::Ip) && !Options.HideCallChains &&
      anyHolds(Headers, Events, Recorded::Stacks))
    askForStacks(Filters, Wanted);
  return llvm::Error::success();
}

void writeScript(llvm::raw_ostream &Out, const View &Samples,
                 std::span<const EventId> Events, const ScriptOptions &Options,
                 Timings &Timers) {
  Timings::Scope Pass(Timers, "render");
  const Profile &Data = Samples.profile();
  ScriptText Text(Samples, Events, Options);
  // By row of the samples; zero for one that is left out.
  std::vector<uint32_t> Sizes(Data.Samples.size());
  for (const EventId Event : Events)
    for (const uint32_t Row : Samples.rowsOf(Event))
      Sizes[Row] =
          Samples.keeps(Row) && !Data.context(Data.Samples[Row]).BranchFrom
              ? Text.estimateSize(Data.Samples[Row])
              : 0;

  const auto SizeOf = [&]<typename T>(const T &Listed) -> size_t {
    if constexpr (std::same_as<T, ListedSample>)
      return Sizes[Listed.Row];
    else
      return Samples.keeps(Listed) ? 80 : 0;
  };

  std::vector<ScriptCursor> Starts{{Data, Options}};
  size_t Bytes = 0;
  for (ScriptCursor At = Starts.front(); At.left() != 0;) {
    At.next([&](const auto &Listed) {
      if (const size_t Size = SizeOf(Listed)) {
        Bytes += Size;
        At.shownTime(Listed.Time);
      }
    });
    if (Bytes >= BlockBytes || At.left() == 0) {
      Starts.push_back(At);
      Bytes = 0;
    }
  }
  writeInOrder(Out, Samples.threads(), Starts.size() - 1,
               [&](size_t Block, unsigned, std::string &Lines) {
                 for (ScriptCursor At = Starts[Block];
                      At.left() != Starts[Block + 1].left();)
                   At.next([&](const auto &Listed) {
                     if (SizeOf(Listed) != 0)
                       Text.append(Lines, Listed, At.shownTime(Listed.Time));
                   });
               });
}

} // namespace llperf
