// perf-annotate: where the time goes inside a function.
#include "Annotate/Output.h"
#include "Common/ProfileOptions.h"
#include "Common/Tool.h"
#include "Keys/Events.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llperf;

namespace {

struct Options {
  std::vector<std::string> Names;
  unsigned Top = 5;
  bool Calls = true, Branches = true, Json = false;
  SourceSearch Sources;
  AnnotationOptions Content;
  AnnotationStyle Style;
};

void addSelection(CommandLine &Line, Options &Chosen) {
  Line.group("Functions");
  Line.repeatable("-s,--symbol", "NAME", Chosen.Names,
                  "Annotate this function: plain, mangled, a glob, or one that "
                  "is inlined (repeatable)");
  Line.option("--top", "N", Chosen.Top,
              "With no name, annotate the hottest N functions (default: 5)");
  Line.percentage("--percent-limit", Chosen.Content.PercentLimit,
                  "Leave out functions with less than this share");
  Line.negatable(
      "--children", Chosen.Calls,
      "With call chains, show what is spent under each call (default: yes)");
  Line.negatable("-b,--branch-stack", Chosen.Branches,
                 "With branch records, show how often each branch is taken "
                 "(default: yes)");
}

void addLayout(CommandLine &Line, Options &Chosen) {
  AnnotationStyle &Style = Chosen.Style;
  Line.group("Layout");
  Line.option("--view", "VIEW",
              CommandLine::oneOf(Style.View, {{"mixed", CodeView::Mixed},
                                              {"source", CodeView::Source},
                                              {"asm", CodeView::Instructions}}),
              "mixed (default), source or asm");
  Line.negatable(
      "--source",
      [&Style](bool On) {
        Style.View = On ? CodeView::Mixed : CodeView::Instructions;
      },
      "As in perf: --view=mixed, or with no- --view=asm");
  Line.option(
      "--format", "FORMAT",
      CommandLine::oneOf(Chosen.Json, {{"text", false}, {"json", true}}),
      "text (default) or json");
  Line.flag("--full", Style.Full, "Fold nothing");
  Line.percentage(
      "--fold-below", Style.FoldBelow,
      "Fold rows with less than this share of the function (default: 0.5)");
  Line.option("--context", "N", Style.Context,
              "Keep N rows around each hot one (default: 3)");
  Line.flag("-l,--print-line", Style.PrintLines,
            "Give the file and line of each instruction that has samples");
  Line.flag("-n,--show-nr-samples", Style.Table.Samples,
            "Add a column of samples");
  Line.flag("--show-total-period", Style.Table.Periods,
            "Add a column of periods");
  Line.flag("-P,--full-paths", Style.FullPaths,
            "Show source files with their folders");
  Line.option("-M,--disassembler-style", "STYLE",
              CommandLine::oneOf(Chosen.Content.IntelSyntax,
                                 {{"att", false}, {"intel", true}}),
              "att (default) or intel, for x86");
  Line.option(
      "-w,--width", "N", Style.Table.Width,
      "Cut rows to N columns (default: the terminal's width; 0 cuts nothing)");
  Line.option(
      "--source-map", "OLD=NEW",
      [&Chosen](llvm::StringRef Value) -> llvm::Error {
        if (!Value.contains('='))
          return makeError("'" + Value + "' is not OLD=NEW, two folders");
        Chosen.Sources.Map.emplace_back(Value.split('='));
        return llvm::Error::success();
      },
      "Look in NEW for the source that was compiled in OLD (repeatable)");
}

void addOptions(CommandLine &Line, Options &Chosen) {
  addSelection(Line, Chosen);
  addLayout(Line, Chosen);
  Line.ignored("--stdio2,--group", "");
  Line.unsupported("--tui,--gtk", "annotations are text");
  Line.unsupported("--stdio-color", "use --color");
  Line.unsupported("--addr2line,--objdump", "no other program is run");
  Line.unsupported("--prefix,--prefix-strip", "use --source-map OLD=NEW");
  Line.unsupported("--no-group", "use --event NAME");
  Line.unsupported("-D,--dump-raw-trace,-m,--modules,--asm-raw,--data-type,--"
                   "demangle-kernel,--ignore-vmlinux,"
                   "--insn-stat,--itrace,--percent-type,--skip-empty,--skip-"
                   "missing,--type-stat");
  Line.example("perf-annotate", "The five hottest functions of perf.data");
  Line.example("perf-annotate --view=source 'Parser::*'",
               "The source of a class's methods, with the cost of each line");
  Line.example("perf-annotate -s parse --source-map /build=$HOME/src",
               "A function that was compiled somewhere else");
}

Query plan(const Options &Chosen, const ProfileOptions &Input,
           const Profile &Headers, Tool &Self) {
  const std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Input.filters().Event));
  Query Wanted = Input.selection();
  // Only the functions that are shown need their debug information.
  Wanted.Depth = Detail::Symbols;
  Wanted.ExpectsCode = true;
  Wanted.Stacks = Chosen.Calls && anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.ByTask = Wanted.MissingCallers = false;
  Wanted.Branches = Wanted.SamplesToo =
      Chosen.Branches && anyHolds(Headers, Events, Recorded::Branches);
  Wanted.Accesses.Latency = anyHolds(Headers, Events, Recorded::Latency);
  Self.check(askForFilters(Input.filters(), Headers, Events, Wanted));
  return Wanted;
}

/// Reports the names that are unknown, and goes on with the rest.
std::vector<Subject> choose(const Options &Chosen, const SubjectFinder &Finder,
                            const Profile &Data, Tool &Self) {
  if (Chosen.Names.empty())
    return Finder.hottest(Chosen.Top);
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
  Options Chosen;
  addOptions(Self.commandLine(), Chosen);
  ProfileOptions Input(Self);
  Input.allowSymbolArgument();
  Self.addNameOptions();
  Self.parse(Argc, Argv);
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
  Self.check(Opened->load(plan(Chosen, Input, Opened->profile(), Self)));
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
      writeAnnotationJson(Self.out(), All, Data);
    else
      writeAnnotationText(Self.out(), All, Data, Chosen.Style,
                          Self.runtime().Diags);
  }
  Self.finish();
}
