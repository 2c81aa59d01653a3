#include "Report/Events.h"

#include "Support/Diagnostics.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace llperf {
namespace {

struct Recipe {
  bool Event::*Held;
  const char *What;
  const char *Command;
};

const Recipe &recipeFor(Recorded What) {
  static constexpr std::array<Recipe, 6> Recipes{{
      {nullptr, "", ""},
      {&Event::HasCpu, "CPU numbers", "`perf record --sample-cpu`"},
      {&Event::HasTime, "times", "`perf record -T`"},
      {&Event::HasCgroup, "cgroups", "`perf record --all-cgroups`"},
      {&Event::HasCallChains, "call chains",
       "`perf record -g`, or `perf record --call-graph dwarf` for code without "
       "frame pointers"},
      {&Event::HasBranches, "branch records", "`perf record -b`"},
  }};
  return Recipes[static_cast<size_t>(What)];
}

bool isCalledLoosely(llvm::StringRef Name, llvm::StringRef Wanted) {
  const llvm::StringRef WithinPmu = Name.split('/').second;
  return Name.rsplit(':').first.equals_insensitive(Wanted) ||
         Name.equals_insensitive(Wanted) ||
         WithinPmu.substr(0, WithinPmu.find_first_of("/,:"))
             .equals_insensitive(Wanted);
}

std::string listNames(const Profile &Data, std::span<const EventId> Events) {
  std::string List;
  for (const EventId Which : Events)
    List += (List.empty() ? "" : ", ") + Data.Events[Which].Name;
  return List;
}

} // namespace

std::string inputNames(const Profile &Data) {
  if (Data.Inputs.empty())
    return "the profile";
  const std::string &First = Data.Inputs.front().Path;
  std::string Names = First == "-" ? "standard input" : First;
  if (Data.Inputs.size() > 1)
    Names += " and " + std::to_string(Data.Inputs.size() - 1) + " more";
  return Names;
}

llvm::Expected<std::vector<EventId>> selectEvents(const Profile &Data,
                                                  const std::string &Name) {
  std::vector<EventId> All, Exact, Loose;
  for (size_t I = 0; I < Data.Events.size(); ++I) {
    All.emplace_back(I);
    if (Data.Events[I].Name == Name)
      Exact.emplace_back(I);
    else if (isCalledLoosely(Data.Events[I].Name, Name))
      Loose.emplace_back(I);
  }
  if (Name.empty())
    return All;
  if (Exact.empty() && Loose.empty())
    return makeError(inputNames(Data) + ": no event is called '" + Name +
                     "'; the events are " + listNames(Data, All));
  return Exact.empty() ? Loose : Exact;
}

std::vector<EventId> withSamples(const Profile &Data,
                                 std::vector<EventId> Events) {
  std::vector<bool> Sampled(Data.Events.size());
  for (const SampleCount &Sample : Data.Samples)
    Sampled[Sample.Key.Event.Index] = true;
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
               listNames(Data, Sampled));
  return Sampled.front();
}

bool anyHolds(const Profile &Data, std::span<const EventId> Events,
              Recorded What) {
  return What == Recorded::Always || llvm::any_of(Events, [&](EventId Which) {
           const Event &Candidate = Data.Events[Which];
           return !Candidate.IsTracking && Candidate.*recipeFor(What).Held;
         });
}

std::string describeLack(const Profile &Data, Recorded What,
                         const std::string &Asker) {
  const Recipe &Missing = recipeFor(What);
  return inputNames(Data) + ": the samples hold no " + Missing.What +
         ", which " + Asker + " needs; record with " + Missing.Command;
}

llvm::Error require(const Profile &Data, std::span<const EventId> Events,
                    Recorded What, const std::string &Asker) {
  if (anyHolds(Data, Events, What))
    return llvm::Error::success();
  return makeError(describeLack(Data, What, Asker));
}

} // namespace llperf
