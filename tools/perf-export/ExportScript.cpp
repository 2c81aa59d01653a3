#include "perf-export/ExportScript.h"

#include "Keys/Events.h"
#include "Report/RecordingText.h"

namespace llperf {

void addScriptOptions(CommandLine &Line, ScriptSettings &Script) {
  Line.group("Script text");
  Line.option(
      "-F,--fields", "LIST",
      [&](const std::string &List) { return Script.chooseFields(List); },
      "Of " + ScriptOptions::fieldNames() +
          "; +FIELD and -FIELD edit the default");
  Line.flag("--ns", Script.Nanoseconds, "Show times to the nanosecond");
  Line.flag("-G,--hide-call-graph", Script.HideCallChains,
            "Show only the sampled address");
  Line.flag("--show-switch-events", Script.Records.Switches,
            "Show when threads were switched in and out");
  Line.flag("--show-task-events", Script.Records.Tasks,
            "Show when threads started, were renamed and exited");
  Line.flag("--show-lost-events", Script.Records.Losses,
            "Show when records were lost");
  Line.flag("--reltime", Script.RelativeTimes,
            "Count times from the first line");
  Line.flag("--deltatime", Script.DeltaTimes,
            "Count each time from the line before");
  Line.flag("--show-mmap-events", Script.Records.Mappings,
            "Show when files were mapped");
  Line.flag("--header", Script.Header,
            "Show what the recording says of itself first");
  Line.addedLater("--show-mmap-events,--header", 2);
  Line.unsupported("--header-only", "use perf-hist --header-only");
  Line.unsupported("--addr2line,--xed", "no other program is run");
  Line.unsupported(
      "-a,--all-cpus,--debug-mode,-D,--dump-raw-trace,-g,--gen-script,-I,"
      "--show-info,-L,--Latency,-l,--list,-s,--script,--addr-range,"
      "--call-ret-trace,--call-trace,--demangle-kernel,--dlarg,"
      "--dlfilter,--dump-unsorted-raw-trace,--full-source-path,"
      "--graph-function,--guest-code,--guestkallsyms,--guestmodules,"
      "--guestmount,--guestvmlinux,--insn-trace,--itrace,--list-dlfilters,"
      "--max-blocks,--per-event-dump,--show-bpf-events,"
      "--show-cgroup-events,--show-kernel-path,"
      "--show-namespace-events,--show-on-off-events,"
      "--show-round-events,"
      "--show-text-poke-events,--stitch-lbr,--stop-bt,--switch-off,--switch-on",
      "use perf script");
}

void checkScriptOptions(const ScriptSettings &Script, bool IsChosen,
                        Tool &Self) {
  for (const char *Name :
       {"--fields", "--ns", "--hide-call-graph", "--show-switch-events",
        "--show-task-events", "--show-lost-events", "--show-mmap-events",
        "--header", "--reltime", "--deltatime"})
    if (!IsChosen && Self.commandLine().given(Name))
      Self.failUsage(std::string(Name) + " needs --format=script");
  if (Script.RelativeTimes && Script.DeltaTimes)
    Self.failUsage("--reltime does not go with --deltatime");
}

void exportScript(ScriptSettings Script, Session &Opened, ProfileOptions &Input,
                  Tool &Self) {
  FilterSettings Filters = Input.filters();
  // The converters that read branches take each line of a chain for an address.
  Filters.Inlines &= !Script.showsBranches() || Script.shows(ScriptField::Sym);
  if (Filters.Names == NameStyle::Mangled)
    Script.Names = NameStyle::Mangled;
  const std::vector<EventId> Events =
      Self.check(selectEvents(Opened.profile(), Filters.Event));
  Query Wanted = Input.selection();
  Self.check(askForFilters(Filters, Opened.profile(), Events, Wanted));
  Self.check(askForScript(Script, Filters, Opened.profile(), Events, Wanted));

  if (Script.shows(ScriptField::Trace))
    Input.warnOfUnreadFormats(Opened.profile(), Events);

  Self.check(Opened.load(Wanted));
  const View Samples(Opened.profile(), Filters, Self.runtime().Threads);
  if (Wanted.Stacks)
    Input.warnOfCutStacks(Samples, Events);
  if (Script.Header)
    writeHeaders(Self.out(), Opened.profile());
  const uint64_t Start = Self.out().tell();
  writeScript(Self.out(), Samples, Events, Script, Self.runtime().Timers);
  if (Self.out().tell() == Start)
    Input.warnOfEmptyOutput(Opened.profile());
}

} // namespace llperf
