#include "Ingest/Ingest.h"

#include "Ingest/CounterDeltas.h"
#include "Ingest/Measurement.h"
#include "Ingest/PayloadNames.h"
#include "Ingest/RecordingClock.h"
#include "Ingest/SampleCounter.h"
#include "Profile/InputWarnings.h"
#include "Profile/Merge.h"
#include "Profile/Verify.h"
#include "Support/Parallel.h"
#include "Support/Timings.h"

namespace llperf {
namespace {

/// A deferred chain is kept until at least this many newer ones have come.
constexpr size_t DeferredChainsKept = 1 << 16;

uint64_t sum(const std::vector<uint64_t> &Counts) {
  return std::reduce(Counts.begin(), Counts.end());
}

/// With a measure, the events only supply it.
Query withSources(Query Wanted, const Header &Head,
                  const std::optional<WaitSources> &Sources) {
  if (Wanted.Measure != TimeMeasure::None) {
    Wanted.Events.clear();
    Wanted.WaitsToo = false;
  } else if (Sources) {
    Wanted.Measure = TimeMeasure::OffCpu;
    if (Wanted.Events.empty()) {
      for (const auto &[Event, Role] : llvm::zip(Head.Events, Sources->Roles))
        if (Role != WaitSources::Role::Switch)
          Wanted.Events.push_back(Event.Name);
      Wanted.Events.emplace_back(nameOf(Wanted.Measure));
    }
  }
  return Wanted;
}

class Ingester {
public:
  Ingester(Recording &Input, std::span<const TraceFormat> Formats,
           const SampleDecoder &Decoder, const Query &Asked,
           const RecordingClock &Clock, std::optional<WaitSources> Sources,
           const CodeFinder &Finder, const Runtime &Run)
      : Input(Input), Formats(Formats), Decoder(Decoder),
        Wanted(withSources(Asked, Input.header(), Sources)), Clock(Clock),
        Finder(Finder), Run(Run), IsReplayed(Sources && !Sources->FromSums),
        Processes(Input, Finder.Search, Wanted.ByTask),
        Code(Processes.objects(), Finder),
        Window(Input, Decoder, Processes, Wanted, IsReplayed),
        Counters(size_t(Run.Threads.count()) *
                 (IsReplayed && Wanted.WaitsToo ? 2 : 1)) {
    if (Sources)
      Measured =
          std::make_unique<Measurement>(std::move(*Sources), Wanted, Processes);
  }

  llvm::Error countAll();
  llvm::Expected<Profile> finish();

private:
  SampleCounter &counter(size_t Number);
  void countChunk(std::span<const NumberedChunk> Batch, size_t Next,
                  size_t Lane);
  void announceKernel();
  void pollBusiest(std::span<const NumberedChunk> Batch);
  void announceBusiest();
  llvm::Error countBatch(std::span<const NumberedChunk> Batch,
                         Timings::Scope &Progress);
  void joinDeferredChains();
  void passOnEvents(uint64_t Until);
  void noteTally(Profile &Counted) const;

  Recording &Input;
  std::span<const TraceFormat> Formats;
  const SampleDecoder &Decoder;
  Query Wanted;
  const RecordingClock &Clock;
  const CodeFinder &Finder;
  const Runtime &Run;
  bool IsReplayed;

  History Processes;
  CodeCatalog Code;
  RecordWindow Window;
  /// By lane, and null for one that got no work. Where samples are both
  /// replayed and counted, a second set counts them.
  std::vector<std::unique_ptr<SampleCounter>> Counters;
  DeferredChains RecentChains, OlderChains;
  /// Null without a measure of time.
  std::unique_ptr<Measurement> Measured;
  /// By chunk of the batch.
  std::vector<std::vector<TaskEvent>> TaskEvents;
  /// A few samples guess the busiest user object, long before all are counted.
  std::map<ObjectId, uint64_t> Votes;
  uint64_t Polled = 0;
  /// Until the busiest object is announced.
  bool Polling = bool(Finder.AnnounceBusiest);
  bool KernelAnnounced = false, SparedCore = false;
};

SampleCounter &Ingester::counter(size_t Number) {
  if (Counters[Number])
    return *Counters[Number];
  Counters[Number] = std::make_unique<SampleCounter>(
      Input.header(), Formats, Decoder, Wanted, Processes, Code);
  if (const size_t Lanes = Run.Threads.count(); IsReplayed && Number < Lanes)
    Counters[Number]->prepareForReplay(Formats, Measured->sources(), Code,
                                       Number, Lanes);
  return *Counters[Number];
}

void Ingester::countChunk(std::span<const NumberedChunk> Batch, size_t Next,
                          size_t Lane) {
  if (!IsReplayed)
    return counter(Lane).count(Batch[Next]);
  TaskEvents[Next] = counter(Lane).readTaskEvents(Batch[Next]);
  if (Wanted.WaitsToo)
    counter(Run.Threads.count() + Lane).count(Batch[Next]);
}

void Ingester::announceKernel() {
  const MappedObject &Kernel = Processes.objects()[ObjectRegistry::Kernel];
  if (KernelAnnounced || (Kernel.Id.empty() && Kernel.ReferenceSymbol.empty()))
    return;
  KernelAnnounced = true;
  if (!std::ranges::all_of(Input.header().Events, &Attribute::ExcludeKernel))
    Finder.AnnounceKernel(Kernel);
}

/// The guess improves for as long as no core is free to act on it.
void Ingester::pollBusiest(std::span<const NumberedChunk> Batch) {
  constexpr size_t EveryNth = 128, PastProgramStart = 1024;
  if (!Polling)
    return;
  for (const Chunk &Records : Batch)
    for (size_t Index = 0; Index < Records.Starts.size(); Index += EveryNth) {
      const Record From = Record::at(&Records.Data[Records.Starts[Index]],
                                     Input.header().Order);
      SampleHead Sample;
      if (From.Type != RecordType::Sample || !Decoder.decodeHead(From, Sample))
        continue;
      ++Polled;
      const Moment Then = Processes.at(Sample.Pid, Sample.Tid, Sample.Time);
      if (const Mapping *Found = Processes.spaces().find(Then.User, Sample.Ip))
        ++Votes[Found->Object];
    }
  if (Polled >= PastProgramStart &&
      (Run.Threads.count() > 2 || !Finder.IsBusy()))
    announceBusiest();
}

void Ingester::announceBusiest() {
  const auto Most = std::ranges::max_element(
      Votes, {}, [](const auto &Tally) { return Tally.second; });
  if (std::exchange(Polling, false) && Most != Votes.end())
    Finder.AnnounceBusiest(Processes.objects()[Most->first]);
}

/// While names are read ahead, a core is spared for that. Its counter joins
/// late only if it can repay filling and merging tables of its own.
llvm::Error Ingester::countBatch(std::span<const NumberedChunk> Batch,
                                 Timings::Scope &Progress) {
  constexpr uint64_t WorthJoining = 96 << 20;
  const bool IsBusy = Finder.IsBusy();
  SparedCore |= IsBusy;
  const unsigned AllButOne = std::max(Run.Threads.count() - 1, 1U);
  const unsigned Cores = IsBusy ? AllButOne : Run.Threads.count();
  const bool Repays = Wanted.Stacks || Input.bytesLeft() > WorthJoining;
  const size_t Lanes =
      std::min<size_t>(SparedCore && !Repays ? AllButOne : Cores, Batch.size());

  std::optional<llvm::Error> Read;
  std::atomic<size_t> NextChunk = 0;
  // Reading goes first when it would otherwise be left with no thread.
  const size_t ReadTask = Lanes < Cores ? Lanes : 0;
  const auto Work = [&](size_t Task, unsigned) {
    if (Task == ReadTask) {
      if (IsReplayed)
        Measured->catchUp();
      Read.emplace(Window.readMore(Progress));
      return;
    }
    for (size_t Next = NextChunk++; Next < Batch.size(); Next = NextChunk++)
      countChunk(Batch, Next, Task % Lanes);
  };
  TaskEvents.resize(IsReplayed ? Batch.size() : 0);
  parallelFor(Run.Threads.atMost(Cores), Lanes + 1, Work);
  return Read ? std::move(*Read) : llvm::Error::success();
}

void Ingester::joinDeferredChains() {
  if (RecentChains.size() > DeferredChainsKept)
    OlderChains = std::exchange(RecentChains, {});
  for (auto &Counter : Counters)
    if (Counter)
      RecentChains.merge(Counter->takeDeferredChains());
  for (auto &Counter : Counters)
    for (const DeferredChains *Chains : {&RecentChains, &OlderChains})
      if (Counter && !Chains->empty())
        Counter->completeDeferred(*Chains);
}

void Ingester::passOnEvents(uint64_t Until) {
  if (!IsReplayed)
    return;
  for (std::vector<TaskEvent> &OfChunk : std::exchange(TaskEvents, {}))
    Measured->add(std::move(OfChunk));
  for (auto &Counter : Counters)
    if (Counter) {
      Measured->add(Counter->takeLateEvents());
      Until = std::min(Until, Counter->oldestWaiting());
    }
  // Records of that very time may follow.
  Measured->settle(Until == UINT64_MAX || Until == 0 ? Until : Until - 1,
                   Window.takeLosses());
}

llvm::Error Ingester::countAll() {
  Timings::Scope Timed(Run.Timers, "count");
  counter(0);
  CounterDeltas Deltas(Input.header(), Decoder);
  std::vector<NumberedChunk> Batch;
  while (Window.advance(Batch)) {
    Wanted.When.Ranges = Clock.ranges(Window.tally());
    announceKernel();
    pollBusiest(Batch);
    Deltas.rewrite(Batch);
    if (llvm::Error Failure = countBatch(Batch, Timed))
      return Failure;
    joinDeferredChains();
    if (!Batch.empty())
      passOnEvents(Window.settledUntil());
  }
  announceBusiest();
  parallelFor(Run.Threads, Counters.size(), [&](size_t Lane, unsigned) {
    if (Counters[Lane])
      Counters[Lane]->finish();
  });
  passOnEvents(UINT64_MAX);
  // perf's own count at the end covers losses that no later record reported.
  if (const RecordTally &Tally = Window.tally(); Measured)
    if (llvm::Error Failure = Measured->endReplay(sum(Tally.LostSamples) >
                                                  sum(Tally.LostInBuffer)))
      return makeError(Input.name() + ": " + toString(std::move(Failure)));
  return llvm::Error::success();
}

void Ingester::noteTally(Profile &Counted) const {
  const RecordTally &Tally = Window.tally();
  RecordingInfo &Info = Counted.Inputs[0];
  for (uint32_t Type = 0; Type < Tally.ByType.size(); ++Type)
    if (Tally.ByType[Type] != 0)
      Info.RecordCounts.emplace_back(recordTypeName(Type), Tally.ByType[Type]);
  const std::vector<uint64_t> &Lost =
      sum(Tally.LostSamples) >= sum(Tally.LostInBuffer) ? Tally.LostSamples
                                                        : Tally.LostInBuffer;
  for (size_t Event = 0; Event < Lost.size(); ++Event)
    Counted.Events[Event].LostSamples = Lost[Event];
}

llvm::Expected<Profile> Ingester::finish() {
  std::optional<Timings::Scope> Timed(std::in_place, Run.Timers, "merge");
  const RecordTally &Tally = Window.tally();
  Profile Counted = describe(Input, Formats);
  noteWeights(Counted.Events, Wanted);
  noteTally(Counted);
  Counted.Inputs[0].Tasks = Window.takeTasks();
  for (const Attribute &Event : Input.header().Events)
    if (Wanted.Tasks)
      Counted.Inputs[0].EventNames.push_back(Event.Name);

  uint64_t Damaged = Tally.Damaged, Readable = 0;
  bool MetUnknownMachine = false;
  std::vector<CountTables> Shares;
  // A stack's number says which lane has it.
  std::vector<CountTables> Stacks(Measured ? Run.Threads.count() : 0);
  for (const auto [Number, Counter] : llvm::enumerate(Counters)) {
    if (!Counter)
      continue;
    (Number < Stacks.size() ? Stacks[Number] : Shares.emplace_back()) =
        Counter->counts();
    // The second set saw the same samples.
    if (Number >= Run.Threads.count())
      continue;
    Damaged += Counter->damagedSamples();
    MetUnknownMachine |= Counter->metUnknownMachine();
    for (size_t Event = 0; Event < Counted.Events.size(); ++Event) {
      Counted.Events[Event].RecordedSamples += Counter->samplesRead()[Event];
      Readable += Counter->samplesRead()[Event];
    }
  }
  const MappedObject Kernel = Processes.objects()[ObjectRegistry::Kernel];
  Window.listed().findThreads(Processes);
  std::move(Processes).moveInto(Counted);
  std::move(Window.listed()).moveInto(Counted);
  Counted.HasStacks = Wanted.Stacks;
  if (Measured)
    Shares.push_back(Measured->makeRows(Counted, Stacks));
  const std::vector<std::string> Payloads =
      gather(Shares, Counted, Run.Threads);
  Timed.reset();
  namePayloads(
      Payloads, Input.header().Tracing, Formats, Wanted.Payloads,
      [&] { return Finder.KernelNames(Kernel); }, Run, Counted);

  std::vector<std::string> Problems = Input.problems();
  if (Damaged != 0)
    Problems.push_back(std::to_string(Damaged) +
                       " of its records are damaged and were skipped");
  if (Readable == 0 && Counted.Samples.empty() && !Problems.empty())
    return makeError(Input.name() + ": no samples can be read: " +
                     Problems.front() + "; copy or record it again");
  for (const std::string &Problem : Problems)
    Counted.Inputs[0].noteDamage(Problem);
  if (MetUnknownMachine)
    Counted.Inputs[0].Warnings.emplace_back(
        "only stacks of x86-64, i386 and AArch64 can be unwound; record with "
        "--call-graph fp");
  Clock.finish(Tally, Counted, Run.Diags);
  warnOfInput(Counted, Input.name(), Run.Diags);
  assertValid(Counted);
  return Counted;
}

} // namespace

llvm::Expected<Profile> ingest(Recording &Input,
                               std::span<const TraceFormat> Formats,
                               const Query &Wanted, const CodeFinder &Finder,
                               const Runtime &Run) {
  llvm::Expected<SampleDecoder> Decoder = SampleDecoder::create(Input.header());
  if (!Decoder)
    return makeError(Input.name() + ": " + toString(Decoder.takeError()));
  llvm::Expected<RecordingClock> Clock = RecordingClock::create(Input, Wanted);
  if (!Clock)
    return Clock.takeError();
  std::optional<WaitSources> Sources;
  if (Wanted.Measure != TimeMeasure::None) {
    if (llvm::Error Lack =
            WaitSources::find(Input, Formats, Wanted.Measure).moveInto(Sources))
      return Lack;
  } else if (Wanted.WaitsToo) {
    Sources = llvm::expectedToOptional(
        WaitSources::find(Input, Formats, TimeMeasure::OffCpu));
    if (Sources && Sources->FromSums)
      Sources.reset();
  }
  Ingester Passes(Input, Formats, *Decoder, Wanted, *Clock, std::move(Sources),
                  Finder, Run);
  if (llvm::Error Failure = Passes.countAll())
    return Failure;
  return Passes.finish();
}

} // namespace llperf
