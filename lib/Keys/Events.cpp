#include "Keys/Events.h"

#include "Support/Counted.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace llperf {
namespace {

struct Recipe {
  bool (*Holds)(const Event &);
  const char *What;
  const char *Command;
};

template <bool Event::*Member> bool has(const Event &Counted) {
  return Counted.*Member;
}

const Recipe &recipeFor(Recorded What) {
  static constexpr std::array<Recipe, 13> Recipes{{
      {nullptr, "", ""},
      {nullptr, "", ""},
      {has<&Event::HasCpu>, "CPU numbers", "`perf record --sample-cpu`"},
      {has<&Event::HasTime>, "times", "`perf record -T`"},
      {has<&Event::HasCgroup>, "cgroups", "`perf record --all-cgroups`"},
      {has<&Event::HasCallChains>, "call chains",
       "`perf record -g`, or `perf record --call-graph dwarf` for code without "
       "frame pointers (an ordinary user adds --user-callchains)"},
      {has<&Event::HasBranches>, "branch records", "`perf record -b`"},
      {has<&Event::HasDataAddress>, "data addresses",
       "`perf mem record`, or `perf record -e page-faults -d`"},
      {has<&Event::HasDataSource>, "memory levels", "`perf mem record`"},
      {has<&Event::HasLatency>, "latencies", "`perf mem record`"},
      {[](const Event &Counted) { return !Counted.Fields.empty(); },
       "tracepoint fields",
       "`perf record -e SYSTEM:EVENT`, from `perf list tracepoint`"},
      {[](const Event &Counted) {
         return Counted.Measured != TimeMeasure::None;
       },
       "states of threads", RecordWaits},
      {has<&Event::HasWakers>, "wakers", RecordWakers},
  }};
  return Recipes[static_cast<size_t>(What)];
}

bool isCalledLoosely(const Event &Counted, llvm::StringRef Wanted) {
  const llvm::StringRef Name = Counted.Name;
  const bool IsTracepoint = !Counted.Fields.empty();
  const llvm::StringRef WithinPmu = Name.split('/').second;
  return Name.rsplit(':').first.equals_insensitive(Wanted) ||
         Name.equals_insensitive(Wanted) ||
         (IsTracepoint && Name.split(':').second.equals_insensitive(Wanted)) ||
         WithinPmu.substr(0, WithinPmu.find_first_of("/,:"))
             .equals_insensitive(Wanted);
}

} // namespace

std::string eventNames(const Profile &Data, std::span<const EventId> Events) {
  std::string List;
  for (const EventId Which : Events)
    List += (List.empty() ? "" : ", ") + Data.Events[Which].Name;
  return List;
}

bool isFromStore(const Profile &Data) {
  return llvm::any_of(Data.Inputs, std::mem_fn(&RecordingInfo::isFromStore));
}

std::string inputNames(const Profile &Data) {
  if (Data.Inputs.empty())
    return "the profile";
  std::vector<std::string> Files;
  for (const RecordingInfo &Input : Data.Inputs)
    if (Input.SavedIn.empty() || Files.empty() || Files.back() != Input.SavedIn)
      Files.push_back(Input.SavedIn.empty() ? Input.Path : Input.SavedIn);
  return firstOf(Files.front(), Files.size());
}

llvm::Expected<std::vector<EventId>> selectEvents(const Profile &Data,
                                                  const std::string &Name) {
  std::vector<EventId> All, Exact, Loose;
  for (size_t I = 0; I < Data.Events.size(); ++I) {
    All.emplace_back(I);
    if (Data.Events[I].Name == Name)
      Exact.emplace_back(I);
    else if (isCalledLoosely(Data.Events[I], Name))
      Loose.emplace_back(I);
  }
  if (Name.empty())
    return All;
  if (Exact.empty() && Loose.empty())
    return makeError(inputNames(Data) + ": no event is called '" + Name +
                     "'; the events are " + eventNames(Data, All));
  return Exact.empty() ? Loose : Exact;
}

std::vector<EventId> withSamples(const Profile &Data,
                                 std::vector<EventId> Events) {
  std::vector<bool> Sampled(Data.Events.size());
  for (const SampleContext &Context : Data.Contexts)
    Sampled[Context.Event.Index] = true;
  llvm::erase_if(Events, [&](EventId Which) { return !Sampled[Which.Index]; });
  return Events;
}

EventId chooseOneEvent(const Profile &Data, const std::vector<EventId> &Events,
                       Diagnostics &Diags) {
  const std::vector<EventId> Sampled = withSamples(Data, Events);
  if (Sampled.empty())
    return {};
  if (Sampled.size() > 1)
    Diags.warn(inputNames(Data) + ": this format holds one event, so only " +
               Data.Events[Sampled.front()].Name +
               " is written; choose with --event from " +
               eventNames(Data, Sampled));
  return Sampled.front();
}

llvm::Error checkFitSideBySide(const Profile &Data, size_t Events,
                               const char *Remedy) {
  constexpr size_t MostEvents = 256;
  if (Events <= MostEvents)
    return llvm::Error::success();
  return makeError(inputNames(Data) + ": " + std::to_string(Events) +
                   " events would stand side by side, and the limit is " +
                   std::to_string(MostEvents) + "; " + Remedy);
}

bool holds(const Event &Counted, Recorded What) {
  return What <= Recorded::Tasks ||
         (!Counted.IsTracking && recipeFor(What).Holds(Counted));
}

bool anyHolds(const Profile &Data, std::span<const EventId> Events,
              Recorded What) {
  return What <= Recorded::Tasks || llvm::any_of(Events, [&](EventId Which) {
           return holds(Data.Events[Which], What);
         });
}

std::string explainLack(const Profile &Data, Recorded What) {
  for (const Event &Counted : Data.Events)
    if (What == Recorded::Payloads && !Counted.FormatProblem.empty())
      return "the fields of the event '" + Counted.Name +
             "' cannot be read: " + Counted.FormatProblem;
  if (llvm::is_contained({Recorded::Cpu, Recorded::Time, Recorded::DataAddress,
                          Recorded::DataSource, Recorded::Latency,
                          Recorded::Wakers},
                         What) &&
      isFromStore(Data))
    return "a store does not keep those, so use a host's own recording";
  const bool LacksMeasure =
      What >= Recorded::States &&
      llvm::none_of(Data.Events, recipeFor(Recorded::States).Holds);
  if (LacksMeasure &&
      llvm::all_of(Data.Inputs, std::mem_fn(&RecordingInfo::HoldsWaits)))
    return "add --measure=wall";
  return std::string("record with ") + recipeFor(What).Command +
         (LacksMeasure ? ", and add --measure=wall" : "");
}

std::string describeLack(const Profile &Data, Recorded What,
                         const std::string &Asker) {
  return inputNames(Data) + ": the samples hold no " + recipeFor(What).What +
         ", which " + Asker + " needs; " + explainLack(Data, What);
}

llvm::Error require(const Profile &Data, std::span<const EventId> Events,
                    Recorded What, const std::string &Asker) {
  if (anyHolds(Data, Events, What))
    return llvm::Error::success();
  return makeError(describeLack(Data, What, Asker));
}

} // namespace llperf
