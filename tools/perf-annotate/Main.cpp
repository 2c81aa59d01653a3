// perf-annotate: where the time goes inside a function.
#include "Common/AnnotateOptions.h"
#include "Common/ProfileOptions.h"
#include "Common/StartBrowser.h"
#include "Common/Tool.h"
#include "Keys/Events.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llperf;

namespace {

/// Reports the names that are unknown, and goes on with the rest.
std::vector<Subject> choose(const AnnotateOptions &Chosen,
                            const SubjectFinder &Finder, const Profile &Data,
                            Tool &Self) {
  if (Chosen.Names.empty())
    return Self.out().is_displayed() && !Chosen.Json
               ? hottestWithCode(Finder, Chosen.Top, Data, Self.runtime().Diags)
               : Finder.hottest(Chosen.Top);
  std::vector<Subject> Subjects;
  std::set<std::pair<CodeId, StringId>> Seen;
  for (const std::string &Name : Chosen.Names) {
    llvm::Expected<std::vector<Subject>> Found = Finder.named(Name);
    if (!Found && Subjects.empty() && &Name == &Chosen.Names.back())
      Self.check(Found.takeError());
    if (!Found) {
      Self.report(ExitStatus::Failed, llvm::toString(Found.takeError()));
      continue;
    }
    for (Subject &Each : *Found)
      if (Seen.emplace(Data.Symbols[Each.Hosts.front()].Code, Each.InlinedName)
              .second)
        Subjects.push_back(std::move(Each));
  }
  return Subjects;
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self(
      "perf-annotate",
      "Shows where the time goes inside functions, in source and instructions.",
      "[OPTION]... [SYMBOL]");
  AnnotateOptions Chosen;
  addAnnotateOptions(Self.commandLine(), Chosen);
  ProfileOptions Input(Self);
  Input.allowSymbolArgument();
  Self.addNameOptions();
  Self.parse(Argc, Argv);
  if (Chosen.Browse)
    startBrowser(Self, Argc, Argv, AsAnnotate);
  Self.checkUsage(checkSourceOptions(Chosen.Sources));
  if (std::string Name = Input.takeSymbolArgument(); !Name.empty())
    Chosen.Names.push_back(std::move(Name));
  if (Chosen.Top == 0)
    Self.failUsage("--top: give at least 1");
  Chosen.Content.Names = Self.nameStyle();
  Chosen.Style.Table.Color = Self.color();
  if (!Self.commandLine().given("--width"))
    Chosen.Style.Table.Width = Self.out().columns();

  const std::unique_ptr<Session> Opened = Input.open();
  const FilterSettings Filters = Input.filters();
  Query Wanted = Input.selection();
  Self.check(askForAnnotation(Filters, Opened->profile(), Chosen.Calls,
                              Chosen.Branches, Wanted));
  Self.check(Opened->load(Wanted));
  const Profile &Data = Opened->profile();
  const std::vector<EventId> Events =
      withSamples(Data, Self.check(selectEvents(Data, Filters.Event)));
  Self.check(
      checkFitSideBySide(Data, Events.size(), "choose one with --event"));
  const View Samples(Data, Filters, Self.runtime().Threads);

  const SubjectFinder Finder(Samples, Events,
                             [&](std::span<const SymbolId> Functions) {
                               Opened->loadCode(Functions, {});
                             });
  const std::vector<Subject> Subjects = choose(Chosen, Finder, Data, Self);
  Chosen.Sources.WithText = !Chosen.Json;
  std::vector<SymbolId> Hosts;
  for (const Subject &Each : Subjects)
    llvm::append_range(Hosts, Each.Hosts);
  Opened->loadCode(Hosts, Chosen.Sources);

  {
    const Timings::Scope Pass(Self.runtime().Timers, "annotate");
    Annotations All = annotate(Samples, Events, Subjects, Chosen.Content);
    if (Chosen.Names.empty())
      All.MissingFiles = findMissingFiles(Samples, All, Chosen.Top,
                                          Chosen.Content.PercentLimit);
    if (All.Functions.empty() && All.MissingFiles.empty())
      Input.warnOfEmptyOutput(Data);
    if (Chosen.Json)
      writeAnnotationJson(Self.out(), All, Data, Self.runtime().Diags);
    else
      writeAnnotationText(Self.out(), All, Data, Chosen.Style,
                          Self.runtime().Diags);
  }
  Self.finish();
}
