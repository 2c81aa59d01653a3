// Takes an input through a session and one of the tools' views.
#pragma once

#include "Fuzzer.h"

#include "Export/Firefox.h"
#include "Export/FlameGraph.h"
#include "Export/Pprof.h"
#include "Export/Script.h"
#include "Profile/Merge.h"
#include "Profile/Saved.h"
#include "Report/DataFormats.h"
#include "Report/Explain.h"
#include "Report/TextReport.h"
#include "Report/TimelineText.h"
#include "Session/Session.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"
#include "View/RecordedKeys.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf {

class Views {
public:
  /// The paths that the input names are sought under a root that is not there.
  explicit Views(std::string_view Input,
                 TimeMeasure Measure = TimeMeasure::None)
      : File(Input), Kallsyms("ffffffff81000000 T _text\n"
                              "ffffffff81000100 T work\n"
                              "ffffffff82000000 B _end\n") {
    Opened =
        llvm::expectedToOptional(Session::open({File.path()},
                                               {.SymFs = "/nonexistent",
                                                .Kallsyms = Kallsyms.path()},
                                               Run, Measure))
            .value_or(nullptr);
  }

  bool isOpen() const { return Opened != nullptr; }
  Session &session() { return *Opened; }
  const Profile &profile() const { return Opened->profile(); }

  /// With every key that the input can supply.
  void report(bool Branches) {
    ReportOptions Options{.Branches = Branches, .Hierarchy = false};
    for (const KeyPtr &Key : sortKeys())
      if (anyHolds(profile(), events(), Key->Needs) &&
          Key->Needs != Recorded::Time &&
          Key->Needs != (Branches ? Recorded::Stacks : Recorded::Branches))
        Options.Sort.Fields.push_back({Key});
    if (anyHolds(profile(), events(), Recorded::Payloads))
      Options.Sort.Fields.push_back(findField("*"));
    if (llvm::errorToBool(
            withTraceKeys(Options, profile(), events()).moveInto(Options)))
      return;
    const auto Plan =
        llvm::expectedToOptional(planReport(Options, profile(), Diags));
    if (!Plan || !load(Plan->Wanted))
      return;
    const View Samples(profile(), Plan->Options.Filters);
    const Report Rows = buildReport(*Plan, Samples, Timers);
    writeText(Out, Rows, profile(), {.LineWidth = 200});
    writeJson(Out, Rows, profile(), Diags);
    for (const EventId Event : withSamples(profile(), events()))
      explainAsText(Out, std::vector{findGaps(Samples, Event)}, profile());
  }

  void script() {
    ScriptOptions Options{.Fields = UINT32_MAX, .Records = {true, true, true}};
    Query Wanted{.Tasks = true};
    if (llvm::errorToBool(
            askForScript(Options, {}, profile(), events(), Wanted)) ||
        !load(Wanted))
      return;
    writeScript(Out, View(profile(), {}), events(), Options, Timers);
  }

  void showTimes() {
    Query Wanted;
    if (llvm::errorToBool(askForFirefox({}, profile(), events(), Wanted)) ||
        !load(Wanted))
      return;
    const View Samples(profile(), {.HideSystem = true});
    const std::vector<EventId> Sampled = withSamples(profile(), events());
    writeFirefox(Out, Samples, Sampled, "", Timers);
    writeFlameGraph(Out, Samples, Sampled, StackRoot::None, "", Timers);
    for (const EventId Event : Sampled)
      if (const auto Line = llvm::expectedToOptional(
              buildTimeline(Samples, Event, {.Keys = {findField("sym").Key}})))
        timelineRows(*Line, {.LineWidth = 80});
  }

  /// Whatever is saved must open again. False if the input does not load.
  bool exportAll() {
    const Query Wanted{.Depth = Detail::Inlines,
                       .ExpectsCode = true,
                       .Stacks = true,
                       .ByInput = true,
                       .ByCpu = true,
                       .ByCgroup = true,
                       .Accesses = AccessParts::all(),
                       .Payloads = {.Text = true, .AllFields = true}};
    if (!load(Wanted))
      return false;
    const View Samples(profile(), {});
    const std::vector<EventId> Sampled = withSamples(profile(), events());
    writeFlameGraph(Out, Samples, Sampled, StackRoot::Comm, "", Timers);
    if (!Sampled.empty())
      writePprof(Out, Samples, Sampled.front(), Timers);
    ProfileMerger Kept(Wanted, Run.Threads);
    Kept.add(profile());
    Views Saved(savedProfileText(std::move(Kept).finish(), true));
    require(Saved.isOpen() && Saved.load(Wanted));
    return true;
  }

  std::vector<EventId> events() const {
    return llvm::cantFail(selectEvents(profile(), ""));
  }

private:
  bool load(const Query &Wanted) {
    return !llvm::errorToBool(Opened->load(Wanted));
  }

  ScratchFile File, Kallsyms;
  Diagnostics Diags{[](const Diagnostic &Warning) { touch(Warning.Text); }};
  Timings Timers;
  Runtime Run{Diags, Timers};
  llvm::raw_null_ostream Out;
  std::unique_ptr<Session> Opened;
};

/// The last byte chooses the view, and from 240 on a measure of time.
inline void viewRecording(std::string_view Input) {
  if (Input.empty())
    return;
  const auto Last = static_cast<uint8_t>(Input.back());
  const unsigned Choice = Last % 4;
  Views Recording(Input.substr(0, Input.size() - 1),
                  TimeMeasure(Last < 240 ? 0 : 1 + (Last - 240) / 4));
  if (!Recording.isOpen())
    return;
  if (Choice == 0)
    Recording.exportAll();
  else if (Choice == 1 && Input.size() % 2 == 0)
    Recording.showTimes();
  else if (Choice == 1)
    Recording.script();
  else
    Recording.report(/*Branches=*/Choice == 2);
}

} // namespace llperf
