// perf-browse: perf-hist's and perf-annotate's views, in a terminal.
#include "Curses.h"
#include "Replay.h"
#include "Spool.h"

#include "Common/AnnotateOptions.h"
#include "Common/HistOptions.h"
#include "Common/StartBrowser.h"
#include "View/Spelling.h"

using namespace llperf;

namespace {

void addBrowserOptions(CommandLine &Line, HistOptions &Options) {
  Line.unsupported("-H,--hierarchy", "zoom with t and d, or use perf-hist");
  addHistOptions(Line, Options);
  Line.group("The first view");
  Line.flag("--timeline", Options.Timeline,
            "Start in the activity over time, as the key T would");
  Line.flag("--explain", Options.Explain,
            "Start in the explanation, as the key i would");
  Line.ignored("--tui", "");
  Line.unsupported("--format,-t,--field-separator,-w,--column-widths,--header,"
                   "--header-only,--stats,--summary,--require-resolved,--tasks,"
                   "--mmaps,-T,--threads",
                   "use perf-hist, without --tui");
  Line.negatable("--skip-empty", Options.SkipsEmpty, "");
  Line.group("Annotation");
  addSourceOptions(Line, Options.Sources, Options.Percentages);
  Line.example("perf record --call-graph dwarf ./app && perf-browse",
               "Browse a recording; ? lists the keys");
  Line.example("perf-browse --hide-system --no-children -s sym,srcline",
               "Start at your own hottest lines");
}

std::string spellSearch(Tool &Self) {
  const SearchOptions &Search = Self.search();
  std::string Words;
  const auto Add = [&](const std::string &Option,
                       llvm::ArrayRef<std::string> Values) {
    if (Self.commandLine().given(Option))
      for (const std::string &Value : Values)
        Words.append(" ").append(Option).append(" ").append(shellWord(Value));
  };
  Add("--symfs", Search.SymFs);
  Add("--binary", Search.Binaries);
  Add("--buildid-dir", Search.BuildIdDir);
  Add("--debug-file-directory", Search.DebugDirs);
  Add("--vmlinux", Search.Vmlinux);
  Add("--kallsyms", Search.Kallsyms);
  return Words;
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self("perf-browse", "Browses a recording in the terminal.",
            "[OPTION]... [SYMBOL]");
  CommandLine &Line = Self.commandLine();
  const bool Annotates = Argc > 1 && std::string_view(Argv[1]) == AsAnnotate;
  HistOptions Options;
  AnnotateOptions Code;
  if (Annotates)
    addAnnotateOptions(Line, Code);
  ProfileOptions Input(Self);
  Input.allowSymbolArgument();
  if (!Annotates)
    addBrowserOptions(Line, Options);
  std::string Script;
  Line.group("Without a terminal");
  Line.option("--replay", "SCRIPT", Script,
              "Press these keys, such as 'Down Enter', and print the screen");
  Self.addNameOptions();
  Self.parse(Argc - Annotates, Argv + Annotates);

  const bool Replays = Line.given("--replay");
  if (Annotates) {
    if (std::string Name = Input.takeSymbolArgument(); !Name.empty())
      Code.Names.push_back(std::move(Name));
    if (Code.Json || Code.Names.size() > 1)
      Self.failUsage("--tui shows one function at a time, and no JSON");
    Options.Sources = Code.Sources;
  } else {
    Code.Style.Table.Percentages = Options.Percentages;
  }
  settleRows(Options, Input, Self);
  if (!Replays && !Self.outputPath().empty())
    Self.failUsage("-o needs --replay; perf-hist writes reports to files");
  if (!Replays)
    Self.checkUsage(checkTerminal());

  BrowseSettings Settings{
      .Names = Input.chooseInputs(),
      .Search = Self.search(),
      .SearchWords = spellSearch(Self),
      .Sources = Options.Sources,
      .Content = {Self.nameStyle(), Code.Content.IntelSyntax},
      .Style = Code.Style,
      .Calls = Code.Calls,
      .Branches = Code.Branches};
  Settings.Sources.WithText = true;
  for (const std::string &Name : Settings.Names)
    Settings.Paths.push_back(rereadable(Name, Self));
  std::unique_ptr<Session> Opened = Input.open(Settings.Paths, Self.runtime());
  Choices First{Input.settleKeys(Options.Rows, Opened->profile())};
  First.Rows.Selection = Input.selection();
  Workspace Work(std::move(Settings), Self.runtime(), std::move(Opened),
                 First.Rows.Selection.Measure);

  Browser Shown(Work);
  Self.check(Shown.start(First));
  if (Annotates)
    Self.check(Shown.open(
        annotationPage({.Name = Code.Names.empty() ? "" : Code.Names[0]})));
  if (Options.Timeline)
    Self.check(Shown.open(timePage()));
  if (Options.Explain)
    Self.check(Shown.open(explanationPage()));
  if (Replays)
    replay(Script, Shown, Self);
  else
    browseOnTerminal(Shown, Self);
  Self.finish();
}
