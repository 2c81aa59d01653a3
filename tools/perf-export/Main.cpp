// perf-export: a recording in the formats that other tools read.
#include "Common/ProfileOptions.h"
#include "Common/Tool.h"
#include "Export/Folded.h"
#include "Report/Events.h"

using namespace llperf;

namespace {

enum class ExportFormat : uint8_t { Folded };

void exportFolded(Session &Opened, ProfileOptions &Input, Tool &Self) {
  const FilterSettings Filters = Input.filters();
  const Profile &Headers = Opened.profile();
  const std::vector<EventId> Events =
      Self.check(selectEvents(Headers, Filters.Event));
  Query Wanted = Input.selection();
  Self.check(askForFilters(Filters, Headers, Events, Wanted));
  askForStacks(Filters, Wanted);
  if (!anyHolds(Headers, Events, Recorded::Stacks))
    Self.warn(describeLack(Headers, Recorded::Stacks, "a flame graph"));

  Self.check(Opened.load(Wanted));
  const Profile &Data = Opened.profile();
  const Filter Samples(Data, Filters);
  const EventId Event = chooseOneEvent(Data, Events, Self.runtime().Diags);
  Input.warnOfCutStacks(Samples, {&Event, 1});
  writeFolded(Self.out(), Samples, Event, Filters.Names, Self.runtime());
  if (Self.out().tell() == 0)
    Input.warnOfEmptyOutput(Data);
}

} // namespace

int main(int Argc, char **Argv) {
  Tool Self("perf-export", "Converts a recording for other tools.",
            "[OPTION]...");
  ProfileOptions Input(Self);
  ExportFormat Format = ExportFormat::Folded;
  CommandLine &Line = Self.commandLine();
  Line.group("Output");
  Line.option("--format", "NAME",
              CommandLine::oneOf(Format, {{"folded", ExportFormat::Folded}}),
              "folded (the default): a line for each stack, for flame-graph "
              "tools");
  Line.example("perf-export --format=folded | flamegraph.pl > flame.svg",
               "Draw a flame graph");
  Line.example("perf-export --format=folded --focus '^malloc$'",
               "The stacks that pass through one function");
  Self.addNameOptions();
  Self.parse(Argc, Argv);

  const std::unique_ptr<Session> Opened = Input.open();
  switch (Format) {
  case ExportFormat::Folded:
    exportFolded(*Opened, Input, Self);
    break;
  }
  Self.finish();
}
