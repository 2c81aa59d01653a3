#include "View/StackAdvice.h"

#include "Support/Diagnostics.h"
#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <numeric>

namespace llperf {
namespace {

/// A cause below this share of an event earns no warning.
constexpr double WarningPercent = 2;
/// Go's scheduler and collector run on stacks of their own, which is no fault.
constexpr double WarningPercentInGo = 15;
constexpr const char *GoSwitchesStacks =
    "nothing helps where Go's runtime has switched stacks";

/// In the order of StackEnd.
constexpr auto Causes = std::to_array<StackCause>({
    {},
    {"stack-copy-too-small",
     "the recorded copy of the stack ran out (they are under [truncated])"},
    {"depth-limit", "they reach the limit on depth"},
    {"junk-frame-pointer", "they pass through code without frame pointers"},
    {"missing-caller",
     "a function in them had set up no frame, which hides its caller"},
    {"no-binary", "they reach a binary that was not found"},
    {"no-unwind-rules", "they reach code without usable call-frame rules"},
    {"user-chain-lost", "their deferred user half never came"},
    {"branch-stack-full", "the hardware's branch stack was full"},
});
static_assert(Causes.size() == size_t(StackEnd::BranchStackFull) + 1);

constexpr const char *UseCopies =
    "record with `perf record --call-graph dwarf`";
constexpr const char *UseChains = "record with `perf record -g`";

std::string remedyForSmallCopy(const Event &Counted, Language Runs) {
  constexpr uint32_t Largest = 65528;
  const std::string Chains =
      Runs == Language::Unknown
          ? "build with -fno-omit-frame-pointer and record with -g"
          : UseChains;
  return Counted.StackCopySize >= Largest
             ? Chains
             : "record more with `perf record --call-graph dwarf,65528` (the "
               "most), or " +
                   Chains;
}

std::string remedyForDepth(const Event &Counted, size_t Depth) {
  constexpr size_t KernelsDefault = 127;
  if (Counted.StackCopySize != 0 ||
      Depth < (Counted.ChainLimit ? Counted.ChainLimit : KernelsDefault))
    return "pass a larger --max-stack where the recording is read";
  const size_t Ours = Query().MaxStack;
  const std::string Limit = std::to_string(Depth < Ours ? Ours : 2 * Depth);
  return "raise it with `sysctl kernel.perf_event_max_stack=" + Limit +
         "` and record again" +
         (Counted.ChainLimit ? " with `--call-graph fp," + Limit + "`" : "") +
         (Depth < Ours ? "" : ", then pass --max-stack " + Limit);
}

/// For code that has neither a frame pointer nor rules.
std::string remedyForLostFrame(const Profile &Data, const Event &Counted,
                               const MappedObject &Culprit) {
  const bool HasCopies = Counted.StackCopySize != 0;
  const char *const Other = HasCopies ? UseChains : UseCopies;
  if (Culprit.Runs == Language::Go)
    return GoSwitchesStacks;
  if (Culprit.Kind != ObjectKind::Jit)
    return "";
  switch (Culprit.Runs) {
  case Language::Java:
    return Data.wasRecordedWith("+PreserveFramePointer")
               ? Other
               : "run java with -XX:+PreserveFramePointer";
  case Language::Python:
    return Data.wasRecordedWith("perf_jit")
               ? (HasCopies ? "keep its jitdump, " + Culprit.JitDumpPath
                            : UseCopies)
               : std::string("run Python 3.13 or later with `-X perf_jit`") +
                     (HasCopies ? "" : std::string(", and ") + UseCopies);
  case Language::JavaScript:
  case Language::DotNet:
    return Other;
  default:
    return "have the runtime keep frame pointers, or write unwinding records "
           "into a jitdump";
  }
}

/// Whether a warning about names says that the object's file is missing.
bool isKnownToBeMissing(const MappedObject &Object) {
  return Object.Sources.Symbols.empty() && !Object.Sources.NameRemedy.empty();
}

struct Advice {
  EventId Event;
  double Share;
  std::string Cause, Remedy;
};

/// Of the causes that matter, each once for each remedy.
std::vector<Advice> adviseOn(const View &Samples, EventId Event,
                             bool DepthWasChosen) {
  const Profile &Data = Samples.profile();
  std::array<uint64_t, Causes.size()> ByCause{};
  for (const auto [Number, Context] : llvm::enumerate(Data.Contexts))
    if (Context.Event == Event)
      ByCause[size_t(Context.End)] +=
          Samples.costs(ContextId(Number)).ForCallers.Period;
  const uint64_t Total = std::reduce(ByCause.begin(), ByCause.end());
  std::vector<uint8_t> Matters;
  for (const SampleContext &Context : Data.Contexts)
    Matters.push_back(
        Context.Event == Event && Context.End != StackEnd::Whole &&
        percent(ByCause[size_t(Context.End)], Total) >= WarningPercent &&
        !(DepthWasChosen && Context.End == StackEnd::DepthLimit));
  if (!llvm::is_contained(Matters, true))
    return {};

  absl::flat_hash_map<std::pair<StackEnd, ObjectId>, uint64_t> ByCulprit;
  size_t Depth = 0;
  for (size_t Row = 0; Row < Data.Samples.size(); ++Row) {
    const SampleCount &Sample = Data.Samples[Row];
    if (!Matters[Sample.Context.Index] || !Samples.keepsForCallers(Row))
      continue;
    const StackEnd Why = Data.context(Sample).End;
    ByCulprit[{Why, culpritOf(Data, Sample)}] += Samples.cost(Row).Period;
    if (Why == StackEnd::DepthLimit)
      Depth = std::max(Depth, Sample.Callers.size() + 1);
  }
  std::map<std::pair<StackEnd, std::string>, uint64_t> ByRemedy;
  for (const auto &[Key, Period] : ByCulprit)
    if (const auto [Why, Culprit] = Key;
        Why != StackEnd::NoBinary || !isKnownToBeMissing(Data.Objects[Culprit]))
      ByRemedy[{Why, remedyForCut(Data, Event, Why, Culprit, Depth)}] += Period;
  std::vector<Advice> All;
  for (const auto &[Key, Period] : ByRemedy)
    if (const double Share = percent(Period, Total);
        Share >=
        (Key.second == GoSwitchesStacks ? WarningPercentInGo : WarningPercent))
      All.push_back(
          {Event, Share, std::string(describeCut(Key.first).Text), Key.second});
  return All;
}

/// Whether one offers the other as an alternative.
bool agree(const Advice &A, const Advice &B) {
  return A.Remedy == B.Remedy || A.Remedy.ends_with(", or " + B.Remedy);
}

} // namespace

StackCause describeCut(StackEnd Why) { return Causes[size_t(Why)]; }

ObjectId culpritOf(const Profile &Data, const SampleCount &Sample) {
  const Location *Where = &Data.Locations[Sample.Where];
  if (Data.context(Sample).End != StackEnd::MissingCaller)
    return Sample.Callers.empty()
               ? Where->Object
               : Data.Locations[Sample.Callers.end()[-1]].Object;
  for (const LocationId Caller : Sample.Callers) {
    if (Where->Mode == CpuMode::User)
      break;
    Where = &Data.Locations[Caller];
  }
  return Where->Object;
}

static std::string remedyForRoot(const Profile &Data, EventId Event,
                                 StackEnd Why, ObjectId Culprit, size_t Depth) {
  const llperf::Event &Counted = Data.Events[Event];
  const MappedObject &Object = Data.Objects[Culprit];
  switch (Why) {
  case StackEnd::StackCopyTooSmall:
    return remedyForSmallCopy(Counted, Object.Runs);
  case StackEnd::DepthLimit:
    return remedyForDepth(Counted, Depth);
  case StackEnd::NoBinary:
    return isKnownToBeMissing(Object)
               ? Object.Sources.NameRemedy
               : "give the binary itself, not only its debug file, with "
                 "--binary PATH";
  case StackEnd::UserChainLost:
    return "record with a larger buffer (`perf record -m 64M`)";
  case StackEnd::JunkFramePointer:
  case StackEnd::NoUnwindRules:
    if (std::string Own = remedyForLostFrame(Data, Counted, Object);
        !Own.empty())
      return Own;
    return Why == StackEnd::NoUnwindRules
               ? "build it with -fasynchronous-unwind-tables or "
                 "-fno-omit-frame-pointer"
               : std::string("build with -fno-omit-frame-pointer, or ") +
                     UseCopies;
  default:
    return UseCopies;
  }
}

std::string remedyForCut(const Profile &Data, EventId Event, StackEnd Why,
                         ObjectId Culprit, size_t Depth) {
  std::string Remedy = remedyForRoot(Data, Event, Why, Culprit, Depth);
  // Whoever needed that flag is refused any stacks without it.
  constexpr std::string_view Command = "`perf record ",
                             Flag = "--user-callchains ";
  if (const size_t At = Remedy.find(Command);
      At != std::string::npos && Data.wasRecordedWith("--user-callchains"))
    Remedy.insert(At + Command.size(), Flag);
  return Remedy;
}

void warnOfCutStacks(const View &Samples, std::span<const EventId> Events,
                     bool DepthWasChosen, Diagnostics &Diags) {
  // For each remedy, the event that needs it most.
  std::vector<Advice> Worst;
  for (const EventId Event : Events) {
    std::vector<Advice> Joined;
    for (Advice &Next : adviseOn(Samples, Event, DepthWasChosen)) {
      const auto Known = llvm::find_if(
          Joined, [&](const Advice &Other) { return agree(Other, Next); });
      if (Known == Joined.end()) {
        Joined.push_back(std::move(Next));
        continue;
      }
      Known->Share += Next.Share;
      Known->Cause += ", or " + Next.Cause;
    }
    for (Advice &Next : Joined) {
      const auto Known = llvm::find_if(Worst, [&](const Advice &Other) {
        return agree(Other, Next) || agree(Next, Other);
      });
      if (Known == Worst.end())
        Worst.push_back(std::move(Next));
      else if (Next.Share > Known->Share)
        *Known = std::move(Next);
    }
  }
  const Profile &Data = Samples.profile();
  for (const Advice &Next : Worst)
    Diags.warn(inputNames(Data) + ": " + printed("%.1f%%", Next.Share) +
                   " of the stacks of " + Data.Events[Next.Event].Name +
                   " are incomplete: " + Next.Cause + "; " + Next.Remedy +
                   ". perf-hist --explain shows where",
               "cut-stacks", Next.Share);
}

} // namespace llperf
