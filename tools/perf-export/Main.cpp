// perf-export: a recording in the formats that other tools read.
#include "Common/ProfileOptions.h"
#include "Common/SaveProfile.h"
#include "Common/Tool.h"
#include "Export/Firefox.h"
#include "Export/FlameGraph.h"
#include "Export/Folded.h"
#include "Export/Gzip.h"
#include "Export/Pprof.h"
#include "Keys/Events.h"
#include "View/Spelling.h"
#include "View/Timeline.h"
#include "perf-export/ExportFeedback.h"
#include "perf-export/ExportScript.h"
#include "perf-export/ExportTables.h"

using namespace llperf;

namespace {

enum class ExportFormat : uint8_t {
  Folded,
  FlameGraph,
  Pprof,
  Script,
  Profile,
  Firefox,
  LlvmSample,
  Bolt,
  SymbolOrder,
  Tables
};

ExportFormat formatOfFile(std::string_view Path) {
  if (Path.ends_with(".html"))
    return ExportFormat::FlameGraph;
  if (Path.ends_with(".pb.gz"))
    return ExportFormat::Pprof;
  if (Path.ends_with(".json.gz"))
    return ExportFormat::Firefox;
  if (Path.ends_with(".profile") || Path.ends_with(".zst"))
    return ExportFormat::Profile;
  return ExportFormat::Folded;
}

void exportStacks(ExportFormat Format, StackRoot Root, Session &Opened,
                  ProfileOptions &Input, Tool &Self) {
  const FilterSettings Filters = Input.filters();
  const Profile &Headers = Opened.profile();
  std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  Query Wanted = Input.selection();
  Wanted.ByTask = Format != ExportFormat::Folded || Root == StackRoot::Thread ||
                  Root == StackRoot::Process;
  Wanted.Listing =
      Format == ExportFormat::FlameGraph && canPlaceInTime(Headers, Events);
  Self.check(askForFilters(Filters, Headers, Events, Wanted));
  askForStacks(Filters, Wanted);
  if (Format != ExportFormat::Folded)
    Wanted.Depth = std::max(Wanted.Depth, Detail::Lines);
  if (!anyHolds(Headers, Events, Recorded::Stacks))
    Self.warn(describeLack(Headers, Recorded::Stacks,
                           Format == ExportFormat::Pprof ? "a call graph"
                                                         : "a flame graph"));

  Self.check(Opened.load(Wanted));
  const Profile &Data = Opened.profile();
  // Saved profiles joined in one file can bring more events than its header.
  Events = Self.check(selectEvents(Data, Filters.Event));
  const Runtime &Run = Self.runtime();
  const View Samples(Data, Filters, Run.Threads);
  const std::vector<EventId> Shown =
      Format == ExportFormat::FlameGraph
          ? withSamples(Data, Events)
          : std::vector{chooseOneEvent(Data, Events, Run.Diags)};
  Input.warnOfCutStacks(Samples, Shown);
  if (llvm::none_of(Shown, [&](EventId Event) {
        return Event && Samples.kept(Event).Samples != 0;
      }))
    Input.warnOfEmptyOutput(Data);

  if (Format == ExportFormat::FlameGraph)
    writeFlameGraph(Self.out(), Samples, Shown, Root,
                    spellFilters(Filters, Wanted), Run.Timers);
  else if (Format == ExportFormat::Pprof)
    writePprof(Self.out(), Samples, Shown.front(), Run.Timers);
  else
    writeFolded(Self.out(), Samples, Shown.front(), Root, Run.Timers);
}

void exportFirefox(Session &Opened, ProfileOptions &Input, Tool &Self) {
  const FilterSettings Filters = Input.filters();
  const Profile &Data = Opened.profile();
  std::vector<EventId> Events = Self.check(selectEvents(Data, Filters.Event));
  Query Wanted = Input.selection();
  Self.check(askForFilters(Filters, Data, Events, Wanted));
  Self.check(askForFirefox(Filters, Data, Events, Wanted));
  Input.warnOfUnreadFormats(Data, Events);

  Self.check(Opened.load(Wanted));
  // The waits may have been added.
  Events = withSamples(Data, Self.check(selectEvents(Data, Filters.Event)));
  std::erase_if(Events, [&](EventId Which) {
    const Event &Counted = Data.Events[Which];
    if (!Counted.hasTimeline())
      Self.warn(inputNames(Data) + ": the samples of " + Counted.Name +
                " have no times, and are left out");
    return !Counted.hasTimeline();
  });
  const View Samples(Data, Filters, Self.runtime().Threads);
  Input.warnOfCutStacks(Samples, Events);
  if (llvm::all_of(Events, [&](EventId Which) {
        return Samples.kept(Which).Samples == 0;
      }))
    Input.warnOfEmptyOutput(Data);
  std::optional<GzipStream> Compressed;
  llvm::raw_ostream *Out = &Self.out();
  if (Self.outputPath().ends_with(".gz"))
    Out = &Compressed.emplace(*Out);
  writeFirefox(*Out, Samples, Events, spellFilters(Filters, Wanted),
               Self.runtime().Timers);
}

void addFormatOptions(CommandLine &Line, ExportFormat &Format,
                      StackRoot &Root) {
  Line.group("Output");
  Line.option(
      "--format", "NAME",
      CommandLine::oneOf(Format, {{"folded", ExportFormat::Folded},
                                  {"flamegraph", ExportFormat::FlameGraph},
                                  {"pprof", ExportFormat::Pprof},
                                  {"script", ExportFormat::Script},
                                  {"profile", ExportFormat::Profile},
                                  {"firefox", ExportFormat::Firefox},
                                  {"llvm-sample", ExportFormat::LlvmSample},
                                  {"bolt", ExportFormat::Bolt},
                                  {"symbol-order", ExportFormat::SymbolOrder},
                                  {"tables", ExportFormat::Tables}}),
      "folded (the default): a line for each stack, for flame-graph "
      "tools; flamegraph: one HTML file; pprof: gzipped profile.proto; script: "
      "each sample, as from perf script; profile: a saved profile, which every "
      "tool reads on any machine; firefox: a timeline for the Firefox Profiler "
      "and Perfetto; llvm-sample: for clang -fprofile-sample-use and rustc; "
      "bolt: for llvm-bolt --data; symbol-order: for lld "
      "--symbol-ordering-file (those three are of the busiest program, or of "
      "the binary that --dsos names); tables: adds to the store that -o names, "
      "for "
      "perf-query");
  Line.option("--root", "KIND",
              CommandLine::oneOf(Root, {{"comm", StackRoot::Comm},
                                        {"thread", StackRoot::Thread},
                                        {"process", StackRoot::Process},
                                        {"none", StackRoot::None}}),
              "What stands above the frames of folded stacks and flame graphs: "
              "comm (the default), thread, process or none");
  Line.addedLater("--root");
  Line.example("perf-export --format=flamegraph -o flame.html",
               "Draw a flame graph");
  Line.example("perf-export --format=firefox -o profile.json.gz",
               "For profiler.firefox.com or ui.perfetto.dev");
  Line.example("perf-export --format=pprof -o cpu.pb.gz",
               "For go tool pprof, or a profile store");
  Line.example("perf-export --format=folded --focus '^malloc$'",
               "The stacks that pass through one function");
  Line.example("perf-export --format=profile -o app.profile.zst",
               "Take a profile to another machine");
  Line.example("perf-export --format=llvm-sample -o app.prof",
               "Let clang optimise for what was measured");
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self("perf-export", "Converts a recording for other tools.",
            "[OPTION]...");
  ProfileOptions Input(Self);
  CommandLine &Line = Self.commandLine();
  ExportFormat Format = ExportFormat::Folded;
  StackRoot Root = StackRoot::Comm;
  addFormatOptions(Line, Format, Root);
  SourceSearch Sources;
  addSaveOptions(Line, Sources);
  fleet::Labels Labelled;
  addTableOptions(Line, Labelled);
  Self.outputIsFolderIf([&] { return Format == ExportFormat::Tables; });
  ScriptSettings Script;
  addScriptOptions(Line, Script);
  Self.addNameOptions();
  std::vector<std::string> Arguments;
  Line.positionals(Arguments);
  Self.parse(Argc, Argv);
  if (!Arguments.empty())
    Self.failUsage("unexpected argument '" + Arguments[0] +
                   "'; name inputs with -i");
  if (!Line.given("--format"))
    Format = formatOfFile(Self.outputPath());
  if ((Format == ExportFormat::FlameGraph || Format == ExportFormat::Pprof ||
       Format == ExportFormat::Firefox) &&
      Self.out().is_displayed())
    Self.failUsage("this format is not for a terminal; name a file with -o");
  checkScriptOptions(Script, Format == ExportFormat::Script, Self);
  if (Line.given("--root") && Format != ExportFormat::Folded &&
      Format != ExportFormat::FlameGraph)
    Self.failUsage("--root needs --format=folded or --format=flamegraph");
  if (Format != ExportFormat::Profile && Sources.WithText)
    Self.failUsage("--with-source needs --format=profile");
  if (Format != ExportFormat::Tables && !Labelled.empty())
    Self.failUsage("--label needs --format=tables");

  if (Format == ExportFormat::Tables) {
    exportTables(Labelled, Input, Self);
    Self.finish();
  }
  if (Format == ExportFormat::Profile)
    Input.allowUpdatingProfile();
  const std::unique_ptr<Session> Opened = Input.open();
  if (Format == ExportFormat::Script)
    exportScript(Script, *Opened, Input, Self);
  else if (Format == ExportFormat::Profile)
    saveProfile(*Opened, Input, Input.filters(), Sources, Self);
  else if (Format == ExportFormat::Firefox)
    exportFirefox(*Opened, Input, Self);
  else if (Format == ExportFormat::LlvmSample)
    exportFeedback(FeedbackFormat::LlvmSample, *Opened, Input, Self);
  else if (Format == ExportFormat::Bolt)
    exportFeedback(FeedbackFormat::Bolt, *Opened, Input, Self);
  else if (Format == ExportFormat::SymbolOrder)
    exportFeedback(FeedbackFormat::SymbolOrder, *Opened, Input, Self);
  else
    exportStacks(Format, Root, *Opened, Input, Self);
  Self.finish();
}
