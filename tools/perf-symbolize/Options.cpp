#include "perf-symbolize/Options.h"

#include "llvm/Support/CommandLine.h"

using llvm::StringRef;
using namespace llperf::requests;

namespace llperf {

static Dialect dialectOf(StringRef Program) {
  if (Program == "addr2line" || Program.ends_with("-addr2line"))
    return Dialect::Addr2line;
  return Program.starts_with("llvm-symbolizer") ? Dialect::LlvmSymbolizer
                                                : Dialect::Native;
}

static llvm::Error ignoreValue(const std::string &) {
  return llvm::Error::success();
}

/// The flags that addr2line and llvm-symbolizer share.
static void addLayoutOptions(CommandLine &Flags, Format &Output) {
  Flags.flag("-p,--pretty-print", Output.Pretty, "One line for each frame");
  Flags.flag(
      "-s,--basenames", [&] { Output.Paths = PathStyle::BaseName; },
      "Show files without their folders");
}

static void addAddr2lineOptions(CommandLine &Flags, SymbolizeOptions &Chosen) {
  Format &Output = Chosen.Output;
  Chosen.Target.Object = "a.out";
  Output.Style = OutputStyle::Gnu;
  Output.Functions = FunctionNames::None;
  Output.Inlines = Output.Demangle = false;

  Flags.option("-e,--exe", "FILE", Chosen.Target.Object,
               "The binary (default: a.out)");
  Flags.option("-j,--section", "NAME", Chosen.Target.Section,
               "Addresses are offsets in this section");
  Flags.flag("-a,--addresses", Output.Addresses, "Show each address first");
  Flags.flag(
      "-f,--functions", [&] { Output.Functions = FunctionNames::Linkage; },
      "Show functions");
  Flags.flag("-i,--inlines", Output.Inlines, "Show inlined calls");
  Flags.attachedValue(
      "-C,--demangle", "STYLE", "auto",
      [&](const std::string &Style) {
        Output.Demangle = Style != "none";
        return llvm::Error::success();
      },
      "Show C++ and Rust names as written");
  addLayoutOptions(Flags, Output);
  Flags.option("-b,--target", "NAME", ignoreValue, "");
  Flags.ignored("-r,-R,--recurse-limit,--no-recurse-limit", "");
  Flags.example("addr2line -fiC -e ./app 0x401136",
                "The function and line of an address, with inlined calls");
}

static void addTargetOptions(Tool &Self, SymbolizeOptions &Chosen) {
  CommandLine &Flags = Self.commandLine();
  SearchOptions &Search = Self.search();
  TargetOptions &Target = Chosen.Target;
  Flags.group("What the addresses are in");
  Flags.option("-e,--obj,--exe", "FILE", Target.Object,
               "A binary or its debug file; without it, each request is "
               "MODULE ADDRESS");
  Flags.option(
      "--build-id", "HEX",
      [&](StringRef Hex) -> llvm::Error {
        Target.Id = BuildId::fromHex(Hex.trim()).value_or(BuildId());
        if (Target.Id.empty())
          return makeError("'" + Hex + "' is not pairs of hexadecimal digits");
        return llvm::Error::success();
      },
      "The binary with this id; --obj is used only if it matches");
  Flags.option(
      "--pid", "PID",
      [&](StringRef Number) -> llvm::Error {
        if (Number.trim().getAsInteger(10, Target.Pid) || Target.Pid <= 0)
          return makeError("'" + Number + "' is not a process id");
        return llvm::Error::success();
      },
      "A running process");
  Flags.option("--maps", "FILE", Target.MapsPath,
               "A process, by a copy of its /proc/PID/maps");
  Flags.flag("--kernel", Target.Kernel,
             "The running kernel, or that of --kallsyms or --vmlinux");
  Flags.option("--dwp", "FILE", Search.Dwp, "A package of split DWARF");
  Flags.repeatable("--fallback-debug-path", "DIR", Search.DebugDirs, "");

  Flags.group("Requests");
  Flags.flag("--hex", Chosen.Hex, "A number without 0x is hexadecimal");
  Flags.flag("--file-offsets", Target.FileOffsets,
             "Addresses are offsets in the file");
  Flags.flag("--return-addresses", Target.ReturnAddresses,
             "Look one byte earlier, at the call");
  Flags.option("--adjust-vma", "OFFSET", Target.AdjustVma,
               "The binary was loaded this far above its link addresses");
}

static void addTaskOptions(Tool &Self, SymbolizeOptions &Chosen) {
  CommandLine &Flags = Self.commandLine();
  const auto Choose = [&Self, &Chosen](Task Wanted) {
    if (Chosen.Does != Task::Answer && Chosen.Does != Wanted)
      Self.failUsage("give only one of --lookup, --filter, --filter-markup and "
                     "--make-index");
    Chosen.Does = Wanted;
  };
  Flags.group("Other tasks");
  Flags.attachedValue(
      "--lookup", "NAME", "",
      [&Chosen, Choose](const std::string &Name) {
        Choose(Task::LookUp);
        if (!Name.empty())
          Chosen.Arguments.push_back(Name);
        return llvm::Error::success();
      },
      "Requests are names or globs: list the matching symbols");
  Flags.flag(
      "--filter", [Choose] { Choose(Task::Filter); },
      "Copy logs through, naming the stack frames in them");
  Flags.flag(
      "--filter-markup", [Choose] { Choose(Task::FilterMarkup); },
      "Copy logs through, turning their symbolizer markup into text");
  Flags.flag(
      "--make-index", [Choose] { Choose(Task::MakeIndex); },
      "Write an index of each binary that is named, for faster answers");
  Flags.addedLater("--filter-markup,--make-index");
}

/// llvm-symbolizer also takes `--inlining=false`, and pprof passes the like.
static void addSwitch(CommandLine &Flags, const std::string &Names,
                      bool &Target) {
  Flags.attachedValue(
      Names, "BOOL", "true",
      CommandLine::oneOf(
          Target,
          {{"true", true}, {"false", false}, {"1", true}, {"0", false}}),
      "");
}

static void addFormatOptions(CommandLine &Flags, Format &Output) {
  Flags.group("Answers");
  Flags.option("--output-style", "STYLE",
               CommandLine::oneOf(Output.Style, {{"LLVM", OutputStyle::Llvm},
                                                 {"GNU", OutputStyle::Gnu},
                                                 {"JSON", OutputStyle::Json},
                                                 {"TSV", OutputStyle::Tsv}}),
               "LLVM (the default), GNU, JSON or TSV");
  Flags.attachedValue(
      "-f,--functions", "KIND", "linkage",
      CommandLine::oneOf(Output.Functions, {{"linkage", FunctionNames::Linkage},
                                            {"short", FunctionNames::Short},
                                            {"none", FunctionNames::None}}),
      "linkage (the default), short or none");
  addSwitch(Flags, "-i,--inlines,--inlining,--inline", Output.Inlines);
  Flags.flag(
      "--no-inlines,--no-inline", [&] { Output.Inlines = false; },
      "Show one frame for each address, without inlined calls");
  addSwitch(Flags, "-C,--demangle", Output.Demangle);
  Flags.flag(
      "--no-demangle", [&] { Output.Demangle = false; },
      "Show names as the linker has them");
  Flags.flag("-a,--addresses,--print-address", Output.Addresses,
             "Show each address first");
  addLayoutOptions(Flags, Output);
  Flags.flag(
      "--relativenames", [&] { Output.Paths = PathStyle::Relative; },
      "Show files from the folder of their compilation");
  Flags.option("--print-source-context-lines", "N", Output.ContextLines,
               "Show this many lines of source for each frame");
  Flags.flag("--skip-line-zero", Output.SkipLineZero,
             "For code of line 0, show the line of the code before it");
  Flags.addedLater("--skip-line-zero");
}

/// These concern other object formats or llvm-symbolizer's own workings.
static void addCompatibilityOptions(CommandLine &Flags) {
  Flags.option("--default-arch,--cache-size,--dsym-hint,--gsym-file-directory",
               "VALUE", ignoreValue, "");
  Flags.attachedValue("--use-symbol-table", "BOOL", "", ignoreValue, "");
  Flags.ignored("--full-names,--relative-address,--no-untag-addresses,--dia,"
                "--disable-gsym",
                "");
}

static void addExamples(CommandLine &Flags) {
  Flags.example("echo 0x401136 | perf-symbolize --obj=./app",
                "The function and line of an address");
  Flags.example("perf-symbolize --obj=./app --lookup 'parse*'",
                "Where functions and variables are");
  Flags.example("perf-symbolize --filter < crash.log",
                "Name the frames of a backtrace");
  Flags.example("perf-symbolize --make-index ./app",
                "Make every later run on this build faster");
  Flags.example("perf-hist --format=addresses | head | perf-symbolize",
                "The lines of the hottest addresses");
}

/// The arguments, with `@FILE` expanded and older spellings put in ours.
static std::vector<std::string> normalWords(Tool &Self, Dialect Rules, int Argc,
                                            char **Argv) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Expanded;
  if (!llvm::cl::expandResponseFiles(
          Argc, Argv,
          Rules == Dialect::LlvmSymbolizer ? "LLVM_SYMBOLIZER_OPTS" : nullptr,
          Saver, Expanded))
    Self.failUsage("cannot read the options in an @FILE argument");
  std::vector<std::string> Words;
  for (StringRef Word : Expanded) {
    bool IsGnu = Rules == Dialect::Addr2line;
    if (Rules != Dialect::Native && (Word == "-v" || Word == "-V"))
      Words.emplace_back("--version");
    else if (!IsGnu && Word.consume_front("-e="))
      Words.push_back("--obj=" + Word.str());
    else if (!IsGnu && Word.consume_front("-f="))
      Words.push_back("--functions=" + Word.str());
    else if (!IsGnu && Word.starts_with("-demangle"))
      Words.push_back("-" + Word.str());
    else
      Words.push_back(Word.str());
  }
  return Words;
}

static void checkCombination(Tool &Self, const SymbolizeOptions &Chosen) {
  const TargetOptions &Target = Chosen.Target;
  if (llvm::count(std::array{Target.namesFile(), Target.Kernel, Target.Pid != 0,
                             !Target.MapsPath.empty()},
                  true) > 1)
    Self.failUsage("give only one of --obj, --kernel, --pid and --maps");
  if (Chosen.Output.Rules == Dialect::Addr2line && !Target.namesFile())
    Self.failUsage("-e needs the name of a file");
  if (Chosen.Does == Task::LookUp && !Target.namesFile() && !Target.Kernel)
    Self.failUsage("--lookup needs --obj, --build-id or --kernel");
  if (Chosen.Does == Task::MakeIndex &&
      (Target.Kernel || (!Target.namesFile() && Chosen.Arguments.empty())))
    Self.failUsage("--make-index needs the files to index, such as a program, "
                   "its debug file, a vmlinux or a kernel module");
  if (Chosen.Does == Task::MakeIndex && Self.search().IndexDir.empty())
    Self.failUsage(
        "--make-index needs a folder to write to; name one with --index-dir");
  if (Target.FileOffsets && (Target.namesProcess() || Target.Kernel))
    Self.failUsage("--file-offsets cannot go with --kernel, --pid or --maps");
  if (Chosen.Does != Task::Answer &&
      (Target.FileOffsets || Target.AdjustVma || Target.ReturnAddresses ||
       Target.namesProcess()))
    Self.failUsage("--lookup, --filter, --filter-markup and --make-index "
                   "cannot go with --file-offsets, "
                   "--adjust-vma, --return-addresses, --pid or --maps");
}

SymbolizeOptions parseOptions(Tool &Self, StringRef Program, int Argc,
                              char **Argv) {
  SymbolizeOptions Chosen;
  CommandLine &Flags = Self.commandLine();
  Dialect Rules = Chosen.Output.Rules = dialectOf(Program);
  if (Rules == Dialect::Addr2line) {
    addAddr2lineOptions(Flags, Chosen);
  } else {
    addTargetOptions(Self, Chosen);
    addTaskOptions(Self, Chosen);
    addFormatOptions(Flags, Chosen.Output);
    addCompatibilityOptions(Flags);
    addExamples(Flags);
  }
  Flags.positionals(Chosen.Arguments);
  Self.parse(normalWords(Self, Rules, Argc, Argv));
  Chosen.Output.Verbose = Self.verbosity() > 0;
  checkCombination(Self, Chosen);
  return Chosen;
}

} // namespace llperf
