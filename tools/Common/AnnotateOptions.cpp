#include "Common/AnnotateOptions.h"

namespace llperf {

void addSourceOptions(CommandLine &Line, SourceSearch &Sources,
                      PercentType &Percentages) {
  Line.option(
      "--percent-type", "TYPE",
      CommandLine::oneOf(Percentages, {{"local-period", {}},
                                       {"global-period", {.IsGlobal = true}},
                                       {"local-hits", {.OfSamples = true}},
                                       {"global-hits", {true, true}}}),
      "What the shares of lines and instructions are of: local-period (the "
      "default), global-period, local-hits or global-hits");
  Line.option(
      "--source-map", "OLD=NEW",
      [&Sources](llvm::StringRef Value) -> llvm::Error {
        if (!Value.contains('='))
          return makeError("'" + Value + "' is not OLD=NEW, two folders");
        Sources.Map.emplace_back(Value.split('='));
        return llvm::Error::success();
      },
      "Look in NEW for the source that was compiled in OLD (repeatable)");
  Line.option("--prefix", "DIR", Sources.Prefix,
              "Look for source files under this folder, as objdump does");
  Line.option(
      "--prefix-strip", "N", Sources.PrefixStrip,
      "With --prefix: first take N folders off the front of their paths");
  Line.addedLater("--percent-type,--prefix,--prefix-strip");
}

llvm::Error checkSourceOptions(const SourceSearch &Sources) {
  if (Sources.PrefixStrip != 0 && Sources.Prefix.empty())
    return makeError("--prefix-strip needs --prefix");
  return llvm::Error::success();
}

static void addSelection(CommandLine &Line, AnnotateOptions &Chosen) {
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

static void addLayout(CommandLine &Line, AnnotateOptions &Chosen) {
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
  addSourceOptions(Line, Chosen.Sources, Style.Table.Percentages);
  Line.flag("--tui", Chosen.Browse, "Start perf-browse, in the annotation");
  Line.addedLater("--tui");
}

void addAnnotateOptions(CommandLine &Line, AnnotateOptions &Chosen) {
  addSelection(Line, Chosen);
  addLayout(Line, Chosen);
  Line.ignored("--stdio2,--group", "");
  Line.negatable("--skip-empty", [](bool) {}, "");
  Line.addedLater("--skip-empty,--no-skip-empty");
  Line.unsupported("--gtk", "use --tui");
  Line.unsupported("--addr2line,--objdump", "no other program is run");
  Line.unsupported("--no-group", "use --event NAME");
  Line.unsupported("-D,--dump-raw-trace,-m,--modules,--asm-raw,--data-type,--"
                   "demangle-kernel,--ignore-vmlinux,"
                   "--insn-stat,--itrace,--skip-"
                   "missing,--type-stat");
  Line.example("perf-annotate", "The five hottest functions of perf.data");
  Line.example("perf-annotate --view=source 'Parser::*'",
               "The source of a class's methods, with the cost of each line");
  Line.example("perf-annotate -s parse --source-map /build=$HOME/src",
               "A function that was compiled somewhere else");
}

} // namespace llperf
