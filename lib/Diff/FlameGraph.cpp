#include "Diff/FlameGraph.h"

#include "Diff/StableNames.h"
#include "Export/FlameGraph.h"

#include <algorithm>

namespace llperf {
namespace {

/// The runs' stacks under their matched names, with no samples yet. Ids of
/// locations and stacks are the indices of codes and frames. Lines and inlining
/// are left out, since they differ between builds.
Profile matchedStacks(const RunSet &Runs, const Matching &Matched) {
  Profile Data;
  Data.Events.add({.Name = Runs.Event, .WeighedBy = Runs.WeighedBy});
  Data.Threads.add({});
  std::map<std::string, ObjectId> Objects;
  for (const Code &Piece : Runs.Codes) {
    const RunValue &Value = Runs.Values[Piece.Function];
    const std::string &Name = Matched.objectName(Value.Object);
    ObjectId &Object = Objects[Name];
    if (!Object)
      Object = Data.Objects.add(
          {.Kind = Name == JitObject ? ObjectKind::Jit : ObjectKind::File,
           .Name = Name});
    Data.Locations.add(
        {.Object = Object,
         .Mode = Value.Kernel ? CpuMode::Kernel : CpuMode::User,
         .Reason = Value.Kind == ValueKind::Function ? Unresolved::No
                                                     : Unresolved::Stripped,
         .Function = Data.Symbols.add(
             {.Object = Object,
              .Name = Matched.Texts[Matched.TextOfValue[Piece.Function]]})});
  }
  for (const auto &[Caller, Piece] : Runs.Frames)
    Data.Stacks.add(
        {Caller == NoIndex ? StackId() : StackId(Caller), LocationId(Piece)});
  return Data;
}

/// What makes a run's periods the quantity that is compared.
double scaleOf(const RunCosts &Run, const Profile &Kept,
               const DiffSettings &Settings) {
  if (!Settings.Shares)
    return 1;
  Weight Whole;
  for (const SampleCount &Sample : Kept.Samples)
    Whole += Sample.Cost;
  return 100 / std::max<double>(1, Settings.Relative ? Whole.Period
                                                     : Run.Recorded.Period);
}

} // namespace

void writeDiffFlameGraph(llvm::raw_ostream &Out, const RunSet &Runs,
                         const Matching &Matched, const Comparison &Diff) {
  Profile Data = matchedStacks(Runs, Matched);
  const EventId Event(0);
  DifferentialFlameGraph Graph;
  for (const RunCosts &Run : Runs.Runs) {
    Data.Samples.clear();
    for (const RunTrace &Trace : Run.Traces)
      if (Trace.Own != NoIndex)
        Data.Samples.push_back(
            {{.Event = Event,
              .Thread = ThreadId(0),
              .Where = LocationId(Runs.Frames[Trace.Stack].second),
              .Stack = StackId(Trace.Stack)},
             {Trace.Cost.Samples, Trace.Cost.Period}});
    const bool IsOld = Run.Of == Side::Baseline;
    const double Scale = scaleOf(Run, Data, Diff.Settings);
    Graph.add(Filter(Data, {}), Event,
              IsOld ? FlameSide::Baseline : FlameSide::Candidate,
              Scale / (IsOld ? Diff.Baseline : Diff.Candidate).Paths.size(),
              [](const MappedObject &Object, std::string_view Function) {
                return FlameName{Object.Name, std::string(Function)};
              });
  }
  Graph.write(Out,
              pageTitle(Diff.Baseline.Paths) + " to " +
                  pageTitle(Diff.Candidate.Paths),
              Diff.Settings.Shares);
}

} // namespace llperf
