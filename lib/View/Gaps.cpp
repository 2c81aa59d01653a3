#include "View/Gaps.h"

#include "Support/Numbers.h"
#include "View/StackAdvice.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

struct Cause {
  std::string_view Code, Text;
  /// For a name, only where the search for the object's files gave none.
  std::string_view Remedy;
};

/// In the order of Unresolved.
constexpr auto NameCauses = std::to_array<Cause>({
    {"no-symbol", "no symbol covers the address", ""},
    {"no-mapping", "the address lies outside every recorded mapping",
     "if records were lost, record with a larger buffer (`perf record -m "
     "64M`)"},
    {"no-file", "no file stands behind the mapping", ""},
    {"file-not-found", "the file was not found",
     "pass --symfs DIR with a copy of the recording machine's files"},
    {"file-replaced", "the file that ran was replaced by another",
     "put the build that ran under --symfs DIR, or record again"},
    {"file-unreadable", "the file could not be read",
     "pass --symfs DIR with a readable copy"},
    {"stripped", "the file is stripped",
     "install its debug symbols, or pass --debug-file-directory DIR"},
    {"outside-segments", "the address lies outside the file's segments",
     "record with `perf record --buildid-mmap`, in case the file has changed"},
    {"between-symbols", "the address lies between symbols",
     "install the file's debug symbols; give assembly functions a .size"},
    {"kernel-addresses-hidden", "the kernel hides its addresses",
     "run `sysctl kernel.kptr_restrict=0` and record again"},
    {"no-jit-symbol", "no JIT map or jitdump file names the code",
     "make the runtime write one, as `node --perf-basic-prof` does"},
});
static_assert(NameCauses.size() == size_t(Unresolved::NoJitSymbol) + 1);

/// A period that one sample adds to once, however many of its frames ask.
struct OncePerSample {
  uint64_t Period = 0;
  const SampleCount *Last = nullptr;

  void add(const SampleCount &Sample, Weight Cost) {
    if (std::exchange(Last, &Sample) != &Sample)
      Period += Cost.Period;
  }
};

struct ObjectTally {
  uint64_t Period = 0, WithoutLine = 0;
  OncePerSample InStacks;
  std::array<uint64_t, NameCauses.size()> Unnamed{};
  std::array<OncePerSample, NameCauses.size()> UnnamedInStacks{};
  std::array<uint64_t, size_t(StackEnd::BranchStackFull) + 1> Cut{};
  size_t DeepestAtLimit = 0;
};
using ObjectTallies = absl::flat_hash_map<ObjectId, ObjectTally>;

bool hasLine(const Profile &Data, const Location &Where) {
  return Where.FrameCount != 0 ? Data.frames(Where).front().Line != 0
                               : Data.Objects[Where.Object].isMarker();
}

void tallyStack(const Profile &Data, const SampleCount &Sample, Weight Cost,
                ObjectTallies &Tallies) {
  const StackEnd End = Data.context(Sample).End;
  const auto Visit = [&](const Location &Where) {
    ObjectTally &Tally = Tallies[Where.Object];
    Tally.InStacks.add(Sample, Cost);
    if (!isNamed(Where))
      Tally.UnnamedInStacks[size_t(Where.Reason)].add(Sample, Cost);
  };
  Visit(Data.Locations[Sample.Where]);
  for (const LocationId Caller : Sample.Callers)
    Visit(Data.Locations[Caller]);
  ObjectTally &Culprit = Tallies[culpritOf(Data, Sample)];
  Culprit.Cut[size_t(End)] += Cost.Period;
  if (End == StackEnd::DepthLimit)
    Culprit.DeepestAtLimit =
        std::max(Culprit.DeepestAtLimit, Sample.Callers.size() + 1);
}

std::vector<Gap> describe(const ObjectTally &Tally, const Profile &Data,
                          EventId Event, ObjectId Object) {
  const ObjectSources &Sources = Data.Objects[Object].Sources;
  std::vector<Gap> Gaps;
  const auto Add = [&](GapKind Kind, const Cause &Why, std::string_view Remedy,
                       uint64_t Period, uint64_t InStacks = 0) {
    Gaps.push_back({Kind, Why.Code, std::string(Why.Text),
                    std::string(Remedy.empty() ? Why.Remedy : Remedy), Period,
                    InStacks});
  };
  for (size_t I = 0; I < NameCauses.size(); ++I)
    if (Tally.UnnamedInStacks[I].Last)
      Add(GapKind::Name, NameCauses[I], Sources.NameRemedy, Tally.Unnamed[I],
          Tally.UnnamedInStacks[I].Period);
  constexpr Cause NoDwarf{"no-debug-information",
                          "no debug information was found", ""};
  constexpr Cause NoRow{
      "no-line", "the debug information has no line for the address", ""};
  if (Tally.WithoutLine != 0)
    Add(GapKind::Line, Sources.Dwarf.empty() ? NoDwarf : NoRow,
        Sources.LineRemedy, Tally.WithoutLine);
  for (size_t I = 1; I < Tally.Cut.size(); ++I)
    if (const auto [Code, Text] = describeCut(StackEnd(I)); Tally.Cut[I] != 0)
      Add(GapKind::Stack, {Code, Text},
          remedyForCut(Data, Event, StackEnd(I), Object, Tally.DeepestAtLimit),
          Tally.Cut[I]);
  return Gaps;
}

} // namespace

void askForGaps(const Profile &Headers, Query &Wanted) {
  // Split debug files are opened only for inlined calls.
  Wanted.Depth = Detail::Inlines;
  Wanted.Stacks =
      !Wanted.Branches &&
      llvm::any_of(Headers.Events, std::mem_fn(&Event::HasCallChains));
}

EventGaps findGaps(const View &Samples, EventId Event) {
  const Profile &Data = Samples.profile();
  EventGaps Found{.Event = Event};
  ObjectTallies Tallies;
  for (const uint32_t Row : Samples.rowsOf(Event)) {
    if (!Samples.keeps(Row))
      continue;
    const SampleCount &Sample = Data.Samples[Row];
    const Weight Cost = Samples.cost(Row);
    const Location &Where = Data.Locations[Sample.Where];
    ObjectTally &Tally = Tallies[Where.Object];
    Found.Total += Cost;
    Tally.Period += Cost.Period;
    (isNamed(Where) ? Found.Named : Tally.Unnamed[size_t(Where.Reason)]) +=
        Cost.Period;
    (hasLine(Data, Where) ? Found.WithLine : Tally.WithoutLine) += Cost.Period;
    Found.HasStacks = Data.HasStacks;
    if (Data.context(Sample).End == StackEnd::Whole)
      Found.WithWholeStack += Cost.Period;
    tallyStack(Data, Sample, Cost, Tallies);
  }

  for (const auto &[Object, Tally] : Tallies)
    Found.Objects.push_back({Object, Tally.Period, Tally.InStacks.Period,
                             describe(Tally, Data, Event, Object)});
  llvm::sort(Found.Objects, [&](const ObjectGaps &A, const ObjectGaps &B) {
    return std::tie(B.Period, B.PeriodInStacks, Data.Objects[A.Object].Name,
                    A.Object) < std::tie(A.Period, A.PeriodInStacks,
                                         Data.Objects[B.Object].Name, B.Object);
  });
  return Found;
}

llvm::Error requireNames(const View &Samples, std::span<const EventId> Events,
                         double Percent) {
  const Profile &Data = Samples.profile();
  bool Measured = false;
  for (const EventId Event : Events) {
    uint64_t Named = 0, Total = 0;
    // What -U hides still counts, or the gate could never trip.
    for (const uint32_t Row : Samples.rowsOf(Event))
      if (Samples.selects(Row)) {
        const uint64_t Period = Samples.cost(Row).Period;
        Total += Period;
        Named += isNamed(Data.Locations[Data.Samples[Row].Where]) ? Period : 0;
      }
    Measured |= Total != 0;
    if (Named != Total && percent(Named, Total) < Percent)
      return makeError(
          inputNames(Data) + ": only " + percentText(Named, Total) + " of " +
          Data.Events[Event].Name + " has a name, and " + unrounded(Percent) +
          "% is required; perf-hist --explain says why");
  }
  if (Measured || Percent == 0)
    return llvm::Error::success();
  return makeError(inputNames(Data) +
                   ": no sample is selected, so none has a name, and " +
                   unrounded(Percent) + "% is required");
}

} // namespace llperf
