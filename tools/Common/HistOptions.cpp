#include "Common/HistOptions.h"

#include "Common/AnnotateOptions.h"
#include "Common/ProfileOptions.h"
#include "Common/SaveProfile.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace llperf {
namespace {

template <typename T>
CommandLine::Handler assign(T &Target,
                            llvm::Expected<T> (*Parse)(std::string_view)) {
  return [&Target, Parse](const std::string &Value) {
    return Parse(Value).moveInto(Target);
  };
}

llvm::Expected<std::vector<unsigned>> parseWidths(std::string_view Text) {
  constexpr unsigned Widest = 10000;
  std::vector<unsigned> Widths;
  for (const StringRef Word : llvm::split(Text, ','))
    if (Word.trim().getAsInteger(10, Widths.emplace_back()) ||
        Widths.back() > Widest)
      return makeError("'" + Word + "' is not a width from 0 to " +
                       llvm::Twine(Widest));
  return Widths;
}

llvm::Expected<std::string> parseSeparator(std::string_view Text) {
  if (Text.empty() || Text == ".")
    return makeError("the separator cannot be empty or '.', which stands for "
                     "it inside a cell");
  return std::string(Text);
}

void addRowOptions(CommandLine &Line, ReportOptions &Rows) {
  std::string Keys, Measures;
  for (const KeyPtr &Key : sortKeys())
    Keys.append(" ").append(Key->Name);
  for (const Measure &Amount : measures())
    Measures.append(" ").append(Amount.Name);

  Line.group("Rows");
  Line.option("-s,--sort", "KEYS", assign(Rows.Sort, parseFields),
              "What tells rows apart (default: comm,dso,sym, or for "
              "tracepoints trace; +KEY adds to "
              "that): a tracepoint's FIELD or EVENT.FIELD, or" +
                  Keys);
  Line.option("-F,--fields", "KEYS", assign(Rows.Fields, parseFields),
              "The columns and their order: sort keys, and" + Measures);
  Line.flag("-n,--show-nr-samples", Rows.ShowSamples,
            "Add a column of samples");
  Line.flag("--show-total-period", Rows.ShowPeriod, "Add a column of periods");
  Line.flag("--show-cpu-utilization", Rows.ShowModes,
            "Add columns for kernel and user mode");
  Line.percentage("--percent-limit", Rows.PercentLimit,
                  "Leave out rows below this share");
  Line.option("--percentage", "KIND",
              CommandLine::oneOf(Rows.Relative,
                                 {{"absolute", false}, {"relative", true}}),
              "absolute (the default): shares are of all samples; relative: of "
              "those that the filters keep");
  Line.flag("-H,--hierarchy", Rows.Hierarchy,
            "Nest rows, a level for each key");
  Line.negatable("--group", Rows.Group,
                 "Show events side by side (default: if recorded as a group)");
  Line.negatable("-b,--branch-stack", Rows.Branches,
                 "Count branch records, not samples (default: if recorded)");
  Line.flag("--mem-mode", Rows.MemoryMode,
            "Show the data that samples touched, weighed by latency");
  Line.flag(
      "--raw-trace", Rows.RawFields,
      "Show tracepoints' fields as recorded, not as their events print them");
  Line.option("--time-quantum", "TIME", assign(Rows.TimeQuantum, parseDuration),
              "The step of the time key (default: 100ms), and of --timeline "
              "(default: what gives at most 60 rows)");
  Line.flag("--full-source-path", Rows.FullSourcePaths,
            "Show source files with their folders");
}

void addStackOptions(CommandLine &Line, HistOptions &Options) {
  GraphOptions &Graph = Options.Rows.Graph;
  Line.group("Call graphs");
  Line.negatable("--children", Options.Rows.Children,
                 "Add up what is spent under each function (default: if call "
                 "chains were recorded)");
  Line.optionalValue(
      "-g,--call-graph", "HOW",
      [&Graph](const std::string &Value) {
        return parseGraphOptions(Value, Graph);
      },
      "Any of: graph, fractal, flat, folded or none; a threshold in percent, "
      "then a print limit; caller or callee; function, srcline or address; "
      "percent, period or count (default: graph,0.5,function,percent)");
  Line.flag(
      "--no-call-graph", [&Graph] { Graph = {.Type = GraphType::None}; }, "");
  Line.flag(
      "-G,--inverted",
      [&Graph] {
        Graph.Order = GraphOrder::Caller;
        Graph.Asked = Graph.Type != GraphType::None;
      },
      "Begin chains at the outermost caller");
  Line.option("-p,--parent", "REGEX", patternInto(Options.Parent),
              "Add a column for the innermost matching function of each stack");
  Line.flag("-x,--exclude-other", Options.OnlyWithParent,
            "Only stacks that have such a parent");
  Line.option("--ignore-callees", "REGEX", patternInto(Options.IgnoreCallees),
              "End stacks at matching functions, which get all that is spent "
              "under them");
  Line.addedLater("--ignore-callees");
}

void refusePerfFlags(CommandLine &Line) {
  Line.unsupported("--gtk", "use --tui");
  Line.unsupported("--addr2line,--objdump", "no other program is run");
  Line.unsupported("-D,--dump-raw-trace,--itrace", "use perf report");
  Line.unsupported(
      "-I,--show-info,-M,--disassembler-style,-m,--modules,--asm-raw,"
      "--branch-history,--demangle-kernel,--disable-order,--group-sort-idx,"
      "--ignore-vmlinux,--ns,--pretty,--samples,"
      "--show-on-off-events,--show-ref-call-graph,"
      "--socket-filter,--source,--stitch-lbr,--switch-off,--switch-on,"
      "--total-cycles");
}

} // namespace

void addHistOptions(CommandLine &Line, HistOptions &Options) {
  addRowOptions(Line, Options.Rows);
  addStackOptions(Line, Options);
  refusePerfFlags(Line);
}

void addHistOutputOptions(CommandLine &Line, HistOptions &Options) {
  Line.group("Output");
  Line.option(
      "--format", "NAME",
      CommandLine::oneOf(Options.Format, {{"text", HistFormat::Text},
                                          {"json", HistFormat::Json},
                                          {"csv", HistFormat::Csv},
                                          {"addresses", HistFormat::Addresses},
                                          {"profile", HistFormat::Profile}}),
      "text (the default), json, csv, addresses for perf-symbolize, or "
      "profile for the other tools");
  addSaveOptions(Line, Options.Sources);
  Line.option("-t,--field-separator", "SEP",
              assign(Options.Style.Separator, parseSeparator),
              "Put this between cells, and no padding");
  Line.option("-w,--column-widths", "LIST",
              assign(Options.Style.ColumnWidths, parseWidths),
              "Fixed widths for the columns; 0 leaves one free");
  Line.flag("--header", Options.Header, "Describe the recording first");
  Line.flag("--header-only", Options.HeaderOnly, "Only describe the recording");
  Line.flag("--stats", Options.Stats, "Only count the records by type");
  Line.flag("--timeline", Options.Timeline,
            "A row for each slot of time: how busy it was, what led it, and "
            "whether it is unlike the rest");
  Line.addedLater("--timeline");
  Line.flag("--explain", Options.Explain,
            "In place of rows: each object's files, what is unknown in it, "
            "why, and the remedy");
  Line.percentage("--require-resolved", Options.RequiredNames,
                  "Exit with status 3 when less than this share has a name");
  Line.flag("--summary", Options.Summary,
            "One screen: what ran, where its time went, what is wrong with the "
            "recording, and what to try next");
  Line.flag("--tui", Options.Browse, "Start perf-browse");
  Line.flag("--tasks", Options.Tasks,
            "Only list the threads, each under its parent");
  Line.flag("--mmaps", Options.Mappings,
            "As --tasks, with each process's last mappings");
  Line.flag(
      "-T,--threads", Options.ThreadCounts,
      "Add each thread's counts, from a recording made with `perf record -s`");
  Line.negatable("--skip-empty", Options.SkipsEmpty,
                 "Leave out the events that have no samples (default: yes)");
  Line.addedLater(
      "--summary,--tui,--tasks,--mmaps,--threads,--skip-empty,--no-skip-empty");
  Line.group("Annotation, with --tui");
  addSourceOptions(Line, Options.Sources, Options.Percentages);
  Line.addedLater("--source-map");
  Line.example("perf-hist --summary", "A first look");
  Line.example("perf record -g --user-callchains ./app && perf-hist",
               "Where the time goes, with call graphs");
  Line.example("perf-hist --no-children -g none -s sym,srcline",
               "The hottest lines");
  Line.example(
      "perf-hist --dsos libfoo.so --format=addresses | perf-symbolize",
      "The hottest instructions of a library, with their inlined calls");
  Line.example(
      "perf record -e syscalls:sys_enter_write ./app && perf-hist -s fd,count",
      "A tracepoint by its fields");
  Line.example(
      "perf record -e page-faults -d ./app && perf-hist -s variable,sym",
      "What causes page faults");
  Line.example("perf-hist --timeline", "When it was busy, and when it stalled");
  Line.example("perf-hist --explain", "Why something has no name");
}

void settleRows(HistOptions &Options, ProfileOptions &Input, Tool &Self) {
  ReportOptions &Rows = Options.Rows;
  Rows.Filters = Input.filters();
  Rows.Filters.Parent = Options.Parent;
  Rows.Filters.OnlyWithParent = Options.OnlyWithParent;
  Rows.Filters.IgnoreCallees = Options.IgnoreCallees;
  if (std::string Symbol = Input.takeSymbolArgument(); !Symbol.empty())
    Rows.Filters.SymbolPart = std::move(Symbol);
  Rows.Selection = Input.selection();
  Rows.FullObjectPaths = Self.verbosity() > 0;
  Self.checkUsage(checkOptions(Rows));
  Self.checkUsage(checkSourceOptions(Options.Sources));
}

} // namespace llperf
