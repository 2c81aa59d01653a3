#include "perf-export/ExportFeedback.h"

#include "Keys/Events.h"

namespace llperf {

void exportFeedback(FeedbackFormat Format, Session &Opened,
                    ProfileOptions &Input, Tool &Self) {
  FilterSettings Filters = Input.filters();
  // This chooses the binary. Samples elsewhere still tell of its calls.
  const std::vector<std::string> Named = std::exchange(Filters.Objects, {});
  if (Named.size() > 1)
    Self.failUsage("--dsos: this format describes one binary");
  if (Filters.hidesFrames() || !Filters.WeighBy.empty() ||
      Input.selection().Measure != TimeMeasure::None)
    Self.failUsage(
        "this format counts the samples where they fell, so it takes "
        "no --measure, --weight, --hide-frames or --hide-system");
  const Profile &Data = Opened.profile();
  std::vector<EventId> Events = Self.check(selectEvents(Data, Filters.Event));
  Query Wanted = Input.selection();
  Wanted.ByTask = false;
  Self.check(askForFilters(Filters, Data, Events, Wanted));
  askForFeedback(Format, Data, Events, Wanted);

  Self.check(Opened.load(Wanted));
  const Runtime &Run = Self.runtime();
  Events = Self.check(selectEvents(Data, Filters.Event));
  const EventId Event = chooseOneEvent(Data, Events, Run.Diags);
  const View Samples(Data, Filters, Run.Threads);
  const ObjectId Binary =
      Self.check(chooseBinary(Samples, Event, Named, Run.Diags));
  if (Data.Events[Event].Measured != TimeMeasure::None)
    Self.fail(inputNames(Data) +
              ": it holds spans of time, not samples; save it "
              "without --measure");
  Self.out() << Self.check(makeFeedback(
      Format, Data.Objects[Binary], Opened.binaryOf(Binary).get(),
      countCode(Samples, Event, Binary), Data.Events[Event].Name, Run));
}

} // namespace llperf
