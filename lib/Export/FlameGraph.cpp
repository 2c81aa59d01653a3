#include "Export/FlameGraph.h"

#include "Export/Common.h"
#include "Export/FlameStacks.h"
#include "Support/Counted.h"
#include "Support/Text.h"
#include "Support/Timings.h"

#include "llvm/Support/Path.h"

namespace llperf {
namespace {

constexpr std::string_view Page =
#include "FlameGraphPage.inc"
    ;
constexpr std::string_view DataMark = "PROFILE_DATA";

std::string member(const char *Key, std::string_view Text) {
  return jsonString(Key) + ":" + jsonString(terminalSafe(Text));
}

std::string eventMembers(const Event &Counted) {
  return member("event", Counted.measure()) + "," +
         member("unit", periodUnit(Counted));
}

void writePage(llvm::raw_ostream &Out, const std::string &Settings,
               const FlameStacks &Stacks) {
  std::string Json = "{" + Settings + ",\n";
  Stacks.appendJson(Json);
  Json += '}';

  const size_t Mark = Page.find(DataMark);
  Out << Page.substr(0, Mark);
  // With no `<` in it, no name can end the script element that holds the data.
  std::string_view Rest = Json;
  for (size_t At = 0; (At = Rest.find('<')) != std::string_view::npos;
       Rest.remove_prefix(At + 1))
    Out << Rest.substr(0, At) << "\\u003c";
  Out << Rest << Page.substr(Mark + DataMark.size());
}

} // namespace

std::string pageTitle(std::span<const std::string> Paths) {
  if (Paths.empty())
    return "";
  return firstOf(llvm::sys::path::filename(Paths.front()).str(), Paths.size());
}

void writeFlameGraph(llvm::raw_ostream &Out, const Filter &Samples,
                     std::span<const EventId> Events, NameStyle Style,
                     const Runtime &Run) {
  const Timings::Scope Pass(Run.Timers, "flame graph");
  const Profile &Data = Samples.profile();
  const FunctionNames Names =
      nameFunctions(Samples.sites(), Style, Run.Threads);
  FlameStacks Stacks(/*ThreadRoots=*/true);
  Stacks.add(
      Samples, Events, 1,
      [&](const MappedObject &Object, std::string_view Function) {
        return FlameName{Object.Name, Names[Function]};
      },
      [&](const SampleKey &Sample) {
        const Thread &Task = Data.Threads[Sample.Thread];
        return eventMembers(Data.Events[Sample.Event]) +
               ",\"eventIndex\":" + std::to_string(Sample.Event.Index) + "," +
               member("comm", Task.Comm) +
               ",\"tid\":" + std::to_string(Task.Tid);
      });
  std::vector<std::string> Paths;
  Paths.reserve(Data.Inputs.size());
  for (const RecordingInfo &Input : Data.Inputs)
    Paths.push_back(Input.Path);
  writePage(Out, member("title", pageTitle(Paths)), Stacks);
}

DifferentialFlameGraph::DifferentialFlameGraph()
    : Stacks(std::make_unique<FlameStacks>(/*ThreadRoots=*/false)) {}

DifferentialFlameGraph::~DifferentialFlameGraph() = default;

void DifferentialFlameGraph::add(const Filter &Samples, EventId Event,
                                 FlameSide Side, double Scale,
                                 FlameNamer Name) {
  Stacks->add(Samples, {&Event, 1}, Scale, Name, [&](const SampleKey &) {
    return eventMembers(Samples.profile().Events[Event]) + "," +
           member("side",
                  Side == FlameSide::Baseline ? "baseline" : "candidate");
  });
}

void DifferentialFlameGraph::write(llvm::raw_ostream &Out,
                                   std::string_view Title,
                                   bool AsShares) const {
  writePage(Out,
            member("title", Title) + "," +
                member("compares", AsShares ? "shares" : "costs"),
            *Stacks);
}

} // namespace llperf
