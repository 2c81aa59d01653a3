#include "Keys/SortKey.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

/// A site with what it refers to. Where is null for one of missing frames.
struct Code {
  Code(const KeyContext &Context, uint64_t SiteIndex)
      : Data(Context.Data), At(Context.Sites[SiteId(SiteIndex)]),
        Where(At.Where ? &Data.Locations[At.Where] : nullptr),
        Name(Context.Sites.functionName(SiteId(SiteIndex))) {}

  std::string_view objectName() const {
    return Data.Objects[Where->Object].Name;
  }
  uint64_t functionStart() const {
    return Data.Symbols[Where->Function].Start.Value;
  }
  uint64_t offset() const { return Where->Address.Value - functionStart(); }

  char level() const {
    return Data.Objects[Where->Object].isMarker()
               ? '.'
               : "?k.Hgu"[static_cast<size_t>(Where->Mode)];
  }

  std::string_view file(bool FullPath) const {
    if (!At.Source || !At.Source->File)
      return {};
    const std::string_view Path = Data.Strings[At.Source->File];
    return FullPath ? Path : Path.substr(Path.rfind('/') + 1);
  }

  KeyValue inlined(std::string_view Function) const {
    return {.Name = Function,
            .Object = objectName(),
            .Form = ValueForm::InlinedFunction,
            .Level = level()};
  }

  const Profile &Data;
  const Site &At;
  const Location *Where;
  std::string_view Name;
};

KeyValue describeOwner(const KeyContext &Context, uint64_t SiteIndex) {
  const Code Here(Context, SiteIndex);
  return Here.Where ? describeObject(Context, Here.Where->Object)
                    : KeyValue{.Name = Here.Name};
}

KeyValue describeInline(const KeyContext &Context, uint64_t SiteIndex) {
  const Code Here(Context, SiteIndex);
  const bool IsSampledInlinedCode =
      Here.Where && Here.Where->FrameCount > 1 &&
      Here.At.Source != &Here.Data.frames(*Here.Where).back() &&
      Here.At.Source->Function;
  return IsSampledInlinedCode
             ? Here.inlined(Here.Data.Strings[Here.At.Source->Function])
             : describeFunction(Context, SiteIndex);
}

KeyValue describeOffset(const KeyContext &Context, uint64_t SiteIndex) {
  KeyValue Value = describeFunction(Context, SiteIndex);
  if (Value.Form == ValueForm::Function) {
    Value.Form = ValueForm::FunctionOffset;
    Value.Position = Code(Context, SiteIndex).offset();
  }
  return Value;
}

KeyValue describeFile(const KeyContext &Context, uint64_t SiteIndex) {
  const Code Here(Context, SiteIndex);
  return {.Name = Here.Where ? Here.file(Context.FullSourcePaths) : Here.Name};
}

KeyValue describeParent(const KeyContext &Context, uint64_t SiteIndex) {
  if (!SiteId(SiteIndex))
    return {.Name = "[other]"};
  const Code Here(Context, SiteIndex);
  if (Here.Name.empty())
    return {.Name = *Context.Texts.insert(bracketed(Here.objectName())).first};
  return {.Name = Here.Name, .Form = ValueForm::Function};
}

KeyValue describeComm(const KeyContext &Context, uint64_t Index) {
  return {.Name = Context.Data.Threads[Index].Comm};
}

KeyValue describeThread(const KeyContext &Context, uint64_t Index) {
  const Thread &Task = Context.Data.Threads[Index];
  return {.Number = Task.Tid, .Name = Task.LastComm, .Form = ValueForm::Task};
}

KeyValue describeProcess(const KeyContext &Context, uint64_t Index) {
  const Thread &Task = Context.Data.Threads[Index];
  return {
      .Number = Task.Pid, .Name = Task.ProcessComm, .Form = ValueForm::Task};
}

KeyValue describeCpu(const KeyContext &, uint64_t Cpu) {
  return {.Number = static_cast<int64_t>(Cpu), .Form = ValueForm::Cpu};
}

KeyValue describeTime(const KeyContext &, uint64_t Time) {
  return {.Position = Time, .Form = ValueForm::Time};
}

KeyValue describeCgroup(const KeyContext &Context, uint64_t Index) {
  return {.Name = Context.Data.Strings[Index]};
}

KeyValue describeInput(const KeyContext &Context, uint64_t Index) {
  if (!InputId(Index))
    return {.Form = ValueForm::Absent};
  const RecordingInfo &Input = Context.Data.Inputs[Index];
  if (!Input.SavedIn.empty() && !Input.SharesFile)
    return {.Name = Input.SavedIn};
  return {.Name = Input.MergedFrom.empty() ? Input.Path : Input.MergedFrom};
}

KeyValue describeHost(const KeyContext &Context, uint64_t Index) {
  const std::string_view Name =
      InputId(Index) ? Context.Data.Inputs[Index].describe("hostname") : "";
  return {.Name = Name,
          .Form = Name.empty() ? ValueForm::Absent : ValueForm::Text};
}

KeyValue describePrediction(const KeyContext &, uint64_t Outcome) {
  constexpr std::array<std::string_view, 3> Words{"N/A", "N", "Y"};
  return {.Name = Words[Outcome]};
}

KeyValue describeState(const KeyContext &, uint64_t State) {
  return {.Name = TaskStateNames[State]};
}

uint64_t selectWaker(const KeyContext &, const ShownContext &Sample) {
  return uint64_t(Sample.Woken) << 32 | Sample.Waker.Index;
}

KeyValue describeWaker(const KeyContext &Context, uint64_t Selected) {
  constexpr std::array Causes{"",
                              "",
                              "",
                              "[interrupt]",
                              "[outside the recording]",
                              "[outside or interrupt]",
                              "[unknown]"};
  if (const ThreadId Waker(uint32_t(Selected & UINT32_MAX)); Waker) {
    const Thread &Task = Context.Data.Threads[Waker];
    return {.Number = Task.Tid, .Name = Task.Comm, .Form = ValueForm::Task};
  }
  const std::string_view Cause = Causes[Selected >> 32];
  return {.Name = Cause,
          .Form = Cause.empty() ? ValueForm::Absent : ValueForm::Text};
}

KeyValue describeParallelism(const KeyContext &, uint64_t Count) {
  return {.Number = static_cast<int64_t>(Count),
          .Form = Count == 0 ? ValueForm::Absent : ValueForm::Integer};
}

KeyValue describeTrace(const KeyContext &Context, uint64_t Index) {
  if (!PayloadId(Index))
    return {.Form = ValueForm::Absent};
  return {.Name = Context.Data.Payloads[Index].Text};
}

/// An event without branch records can stand beside one that has them. A
/// location's index is also that of its sampled site. Cgroups may be absent
/// too.
template <auto Describe>
KeyValue ifPresent(const KeyContext &Context, uint64_t Index) {
  return Index != UINT32_MAX ? Describe(Context, Index)
                             : KeyValue{.Name = "N/A"};
}

template <auto Member>
uint64_t indexIn(const KeyContext &, const ShownContext &Sample) {
  return (Sample.*Member).Index;
}

template <auto Member>
uint64_t numberIn(const KeyContext &, const ShownContext &Sample) {
  return static_cast<uint64_t>(Sample.*Member);
}

template <CpuMode Mode> uint64_t periodIn(const RowCost &Cost) {
  return Cost.ByMode[static_cast<size_t>(Mode)];
}

} // namespace

std::string bracketed(std::string_view ObjectName) {
  const std::string Name(ObjectName);
  return Name.starts_with('[') ? Name : "[" + Name + "]";
}

KeyValue describeObject(const KeyContext &Context, ObjectId Which) {
  const MappedObject &Object = Context.Data.Objects[Which];
  const bool ByPath = Context.FullObjectPaths && !Object.Path.empty();
  return {.Name = ByPath ? Object.Path : Object.Name};
}

KeyValue describeFunction(const KeyContext &Context, uint64_t SiteIndex) {
  const Code Here(Context, SiteIndex);
  if (!Here.Where)
    return {.Name = Here.Name, .Level = '.'};
  if (Here.Name.empty())
    return {.Object = Here.objectName(),
            .Position = Here.Where->Position,
            .Form = ValueForm::Address,
            .Level = Here.level()};
  if (Here.At.Inlined)
    return Here.inlined(Here.Name);
  // `perf inject --jit` makes a jitted-PID-N.so of each version of a function.
  const std::string_view Object = Here.objectName();
  return {.Name = Here.Name,
          .Object = Object.starts_with("jitted-")
                        ? Object.substr(0, Object.rfind('-'))
                        : Object,
          .Start = Context.Sites.startOf(Here.Where->Function).Value,
          .Form = ValueForm::Function,
          .Level = Here.level()};
}

KeyValue describeLine(const KeyContext &Context, uint64_t SiteIndex) {
  const Code Here(Context, SiteIndex);
  if (!Here.Where)
    return {.Name = Here.Name};
  if (const auto File = Here.file(Context.FullSourcePaths); !File.empty())
    return {.Name = File,
            .Position = Here.At.Source->Line,
            .Form = ValueForm::SourceLine};
  if (Here.Where->Function)
    return {.Name = Here.Data.Symbols[Here.Where->Function].Name,
            .Position = Here.offset(),
            .Form = ValueForm::FunctionForLine};
  return {.Object = Here.objectName(),
          .Position = Here.Where->Position,
          .Form = ValueForm::AddressForLine};
}

static std::vector<SortKey> basicKeys() {
  using enum Detail;
  using enum Recorded;
  using S = ShownContext;
  // clang-format off
  return {
    {"pid",         "tid",      "    Pid:Command",      Objects, Tasks,    indexIn<&S::Thread>,    describeThread},
    {"comm",        "",         "Command",              Objects, Always,   indexIn<&S::Thread>,    describeComm},
    {"dso",         "",         "Shared Object",        Objects, Always,   nullptr,                describeOwner},
    {"sym",         "symbol",   "Symbol",               Symbols, Always,   nullptr,                describeFunction},
    {"parent",      "",         "Parent symbol",        Symbols, Stacks,   indexIn<&S::Parent>,    describeParent},
    {"cpu",         "",         "CPU",                  Objects, Cpu,      numberIn<&S::Cpu>,      describeCpu, &Query::ByCpu},
    {"srcline",     "",         "Source:Line",          Lines,   Always,   nullptr,                describeLine},
    {"srcfile",     "",         "Source File",          Lines,   Always,   nullptr,                describeFile},
    {"cgroup",      "",         "Cgroup",               Objects, Cgroup,   indexIn<&S::Cgroup>,    ifPresent<describeCgroup>, &Query::ByCgroup},
    {"time",        "",         "Time",                 Objects, Time,     numberIn<&S::Time>,     describeTime},
    {"symoff",      "",         "Symbol Offset",        Symbols, Always,   nullptr,                describeOffset},
    {"tgid",        "",         "   Tgid:Command",      Objects, Tasks,    indexIn<&S::Thread>,    describeProcess},
    {"inline",      "",         "Inlined Symbol",       Inlines, Always,   nullptr,                describeInline},
    {"dso_from",    "",         "Source Shared Object", Objects, Branches, indexIn<&S::BranchFrom>,ifPresent<describeOwner>},
    {"dso_to",      "",         "Target Shared Object", Objects, Branches, nullptr,                describeOwner},
    {"symbol_from", "sym_from", "Source Symbol",        Symbols, Branches, indexIn<&S::BranchFrom>,ifPresent<describeFunction>},
    {"symbol_to",   "sym_to",   "Target Symbol",        Symbols, Branches, nullptr,                describeFunction},
    {"mispredict",  "",         "Branch Mispredicted",  Objects, Branches, numberIn<&S::Branch>,   describePrediction},
    {"srcline_from", "",        "From Source:Line",     Lines,   Branches, indexIn<&S::BranchFrom>,ifPresent<describeLine>},
    {"srcline_to",  "",         "To Source:Line",       Lines,   Branches, nullptr,                describeLine},
    {"trace",       "",         "Trace output",         Objects, Payloads, indexIn<&S::Payload>,   describeTrace, nullptr, {}, {.Text = true}},
  };
  // clang-format on
}

/// New keys go at the end of these, so that abbreviations keep their meanings.
static std::vector<SortKey> laterKeys() {
  using enum Detail;
  using enum Recorded;
  using S = ShownContext;
  // clang-format off
  return {
    {"input", "", "Input", Objects, Always, indexIn<&S::Input>, describeInput, &Query::ByInput},
    {"host",  "", "Host",  Objects, Always, indexIn<&S::Input>, describeHost,  &Query::ByInput},
    {"state", "", "State", Objects, States, numberIn<&S::State>, describeState, &Query::ByState},
    {"waker", "", "Waker", Objects, Wakers, selectWaker,        describeWaker, &Query::ByWaker},
    {"parallelism", "", "Parallelism", Objects, States, numberIn<&S::Parallelism>, describeParallelism, &Query::ByParallelism, {}, {}, /*IsNumber=*/true},
  };
  // clang-format on
}

bool yieldsToField(const SortKey &Key) {
  return std::ranges::count(laterKeys(), Key.Name, &SortKey::Name) != 0;
}

std::span<const KeyPtr> sortKeys() {
  static const std::vector<KeyPtr> Keys = [] {
    std::vector<KeyPtr> All;
    for (std::vector<SortKey> Kind : {basicKeys(), dataKeys(), laterKeys()})
      for (SortKey &Key : Kind)
        All.push_back(std::make_shared<SortKey>(std::move(Key)));
    return All;
  }();
  return Keys;
}

std::string SortKey::nameAmong(std::span<const std::string_view> Names) const {
  return isField() && llvm::count(Names, Name) > 1 ? "field." + Name : Name;
}

bool SortKey::isHeldBy(const Event &Counted) const {
  return holds(Counted, Needs) &&
         (Events.empty() || llvm::is_contained(Events, Counted.Name));
}

void SortKey::ask(Query &Wanted) const {
  Wanted.Depth = std::max(Wanted.Depth, Depth);
  Wanted.ByThreadAndObject |= Needs <= Recorded::Tasks && !Dimension;
  // A data address means different memory in different processes.
  Wanted.ByTask |= Needs == Recorded::Tasks || Needs == Recorded::Wakers ||
                   Accesses.locates();
  if (Dimension)
    Wanted.*Dimension = true;
  Wanted.Accesses.add(Accesses);
  Wanted.Payloads.Text |= Payloads.Text;
  llvm::append_range(Wanted.Payloads.Fields, Payloads.Fields);
}

RowCost &RowCost::operator+=(const RowCost &Other) {
  Self += Other.Self;
  Total += Other.Total;
  for (size_t Mode = 0; Mode < ByMode.size(); ++Mode)
    ByMode[Mode] += Other.ByMode[Mode];
  return *this;
}

std::span<const Measure> measures() {
  static constexpr auto Measures = std::to_array<Measure>({
      {"overhead", "Overhead", true,
       [](const RowCost &Cost) { return Cost.Self.Period; }},
      {"overhead_children", "Children", true,
       [](const RowCost &Cost) { return Cost.Total.Period; }},
      {"samples", "Samples", false,
       [](const RowCost &Cost) { return Cost.Self.Samples; }},
      {"period", "Period", false,
       [](const RowCost &Cost) { return Cost.Self.Period; }},
      {"overhead_sys", "sys", true, periodIn<CpuMode::Kernel>, true},
      {"overhead_us", "usr", true, periodIn<CpuMode::User>, true},
      {"overhead_guest_sys", "guest sys", true, periodIn<CpuMode::GuestKernel>,
       true},
      {"overhead_guest_us", "guest usr", true, periodIn<CpuMode::GuestUser>,
       true},
  });
  return Measures;
}

} // namespace llperf
