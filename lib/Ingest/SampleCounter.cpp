#include "Ingest/SampleCounter.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {

static TimeRange overlap(TimeRange A, TimeRange B) {
  return {std::max(A.First, B.First), std::min(A.Last, B.Last)};
}

SampleCounter::Need SampleCounter::findNeed(const Header &Head,
                                            const Query &Wanted) {
  const auto HasMoreInTail = [&](const Attribute &Event) {
    return Event.has(sample_bit::Read) || Event.IsWrappedOffCpu ||
           (Wanted.Stacks &&
            (Event.has(sample_bit::RegsUser) || Event.hasBranchCallStack()));
  };
  if (Wanted.CountsPlainly || Wanted.Branches || Wanted.ByCgroup ||
      Wanted.Accesses.any() || Wanted.WeighBy == LatencyName ||
      std::ranges::any_of(Head.Events, HasMoreInTail))
    return Need::Everything;
  if (!Wanted.WeighBy.empty() || (Wanted.Payloads.any() && Wanted.Stacks))
    return Need::ChainAndPayload;
  return Wanted.Payloads.any() ? Need::Payload : Need::Chain;
}

SampleCounter::SampleCounter(const Header &Head,
                             std::span<const TraceFormat> Formats,
                             const SampleDecoder &Decoder, const Query &Wanted,
                             History &Processes, CodeCatalog &Code)
    : Head(Head), Decoder(Decoder), Wanted(Wanted), Processes(Processes),
      Needs(findNeed(Head, Wanted)),
      Locator(Processes, Keys, Code, Wanted.ListsAsRecorded),
      Stacks(Head, Wanted, Locator, Keys, Code), Chains(Processes.spaces()),
      Bare(
          Head, Decoder, Wanted, Chains, Counts,
          [this](const BareSamples::Sum &Samples) { countBare(Samples); },
          [this](const BareSamples::Sum &Soon) {
            Locator.prefetch(Soon.Address, Soon.Origin.Space);
          }),
      Payloads(Formats, Wanted, Keys),
      Data(Processes, Keys, Code, Wanted.Accesses),
      SamplesRead(Head.Events.size()) {
  for (const Attribute &Event : Head.Events)
    IsCounted.push_back(Wanted.countsEvent(Event.Name));
}

void SampleCounter::keepDeferredChain(const Record &From) {
  if (auto Deferred = DeferredChainRecord::parse(From))
    Arrived[{Decoder.trailer(From).Tid, Deferred->Cookie}].assign(
        Deferred->Chain.Data, Deferred->Chain.Data + 8 * Deferred->Chain.Count);
}

/// Fetches what the next few records will need, guessing that they are samples
/// of the first event in the current process. Loads overlap only if they are
/// begun together. Returns how many records it covered.
size_t SampleCounter::prefetchChains(const NumberedChunk &Records,
                                     size_t First) {
  constexpr size_t Batch = 16, MostBytes = 4096, CacheLine = 64;
  const auto Rest = std::span(Records.Starts).subspan(First);
  const auto Soon = Rest.first(std::min(Batch, Rest.size()));
  for (const uint32_t Start : Soon)
    if (const Words Chain = Decoder.layout(0).chainOf(
            Record::at(&Records.Data[Start], Head.Order));
        Chain.Count > 1)
      Locator.prefetch(RuntimeAddress(Chain[1]), Now.User); // After the marker.
  const size_t End = std::min<size_t>(
      Rest[std::min(2 * Batch, Rest.size() - 1)], Soon.back() + MostBytes);
  for (size_t At = Soon.back(); At < End; At += CacheLine)
    prefetch(&Records.Data[At]);
  return Soon.size();
}

void SampleCounter::count(const NumberedChunk &Records) {
  // The history may have grown.
  Now.Thread = {};
  Bare.closeShortcuts();
  const std::span<const uint32_t> Starts = Records.Starts;
  for (size_t Index = 0, Fetched = 0; Index < Starts.size();) {
    if (Index >= Fetched && expectsCallers())
      Fetched = Index + prefetchChains(Records, Index);
    const size_t Later = std::min(Index + 8, Starts.size() - 1);
    prefetch(&Records.Data[Starts[Later]]);
    prefetch(&Records.Data[Starts[Later]] + 64);
    countRecord(Record::at(&Records.Data[Starts[Index]], Head.Order),
                Records.FirstNumber + Index);
    const size_t Next = Index + 1;
    Index = expectsCallers() ? Next
                             : Bare.addByShortcuts(Records, Next, SamplesRead);
    if (Index != Next)
      WithCallersInARow = 0;
  }
}

inline void SampleCounter::countRecord(const Record &From, uint64_t Number) {
  if (From.Type == RecordType::CallchainDeferred && Wanted.Stacks)
    keepDeferredChain(From);
  if (From.Type != RecordType::Sample)
    return;
  DecodedSample Next{From, {}, Number};
  bool IsWhole = Decoder.decodeHead(From, Next.Fields);
  if (Needs == Need::Everything && IsWhole &&
      Head.Events[Next.Fields.Event].IsWrappedOffCpu)
    IsWhole = Decoder.unwrapOffCpu(From, Next.Fields);
  if (!Wanted.needsHistory()) {
    Next.Fields.Ip = {};
    Next.Fields.Pid = Next.Fields.Tid = -1;
  }
  ++(IsWhole && countSample(Next) ? SamplesRead[Next.Fields.Event] : Damaged);
}

/// A sample that read counters counts for each one that grew.
void SampleCounter::findCosts(const SampleHead &Sample) {
  Costs.clear();
  const CounterValues &Counters = Tail.Counters;
  if (Counters.IdDistance == 0) {
    Costs.push_back({EventId(Sample.Event), Sample.Period});
    return;
  }
  for (size_t Index = 0; Index < Counters.Count; ++Index)
    if (auto Event = Decoder.eventWithId(Counters.id(Index));
        Event && Counters.value(Index) != 0)
      Costs.push_back({EventId(*Event), Counters.value(Index)});
}

bool SampleCounter::weighCosts(const SampleHead &Sample) {
  if (!Payloads.hasWeight(Sample.Event)) {
    for (EventCost &Cost : Costs)
      Cost.Period =
          Wanted.WeighBy == LatencyName ? weightOfLatency(Tail.Latency) : 0;
    return true;
  }
  const std::optional<int64_t> Field =
      Payloads.weightIn(Sample.Event, Tail.Raw);
  if (!Field)
    return false;
  for (EventCost &Cost : Costs)
    Cost.Period = llvm::SaturatingMultiply(Cost.Period, weightOf(*Field));
  return true;
}

AccessId SampleCounter::findAccess(const SampleHead &Sample) {
  const Attribute &Event = Head.Events[Sample.Event];
  const AccessParts &Parts = Wanted.Accesses;
  DataAccess Touched = Parts.locates() && Event.has(sample_bit::Addr)
                           ? Data.locate(Sample.DataAddress, Now)
                           : DataAccess();
  Touched.Source = Parts.Source && Event.hasDataSource() ? Tail.DataSource : 0;
  Touched.Latency = Parts.Latency ? Tail.Latency : 0;
  return Touched == DataAccess() ? AccessId()
                                 : AccessId(Keys.Accesses(Touched));
}

inline ChainShape SampleCounter::classify(const DecodedSample &Next) {
  const SampleHead &Sample = Next.Fields;
  if (!Wanted.Stacks)
    return ChainShape::Bare;
  if (CpuMode(Sample.CpuMode) != CpuMode::User || expectsCallers())
    return ChainShape::HasCallers;
  return Chains.classify(Decoder.layout(Sample.Event).chainOf(Next.From),
                         Sample.Ip, Now.User);
}

/// Makes Now the sample's moment.
inline SampleOrigin SampleCounter::enter(const DecodedSample &Next) {
  const SampleHead &Sample = Next.Fields;
  const uint64_t Time = Decoder.isTimed() ? Sample.Time : Next.Number;
  if (!Now.Thread || Sample.Tid != NowTid || Sample.Pid != NowPid ||
      Time < Now.Valid.First || Time > Now.Valid.Last) {
    NowPid = Sample.Pid;
    NowTid = Sample.Tid;
    Now = Processes.at(NowPid, NowTid, Time);
  }
  const auto Mode = CpuMode(Sample.CpuMode);
  return {Wanted.TimeQuantum == 0
              ? 0
              : Sample.Time - Sample.Time % Wanted.TimeQuantum,
          EventId(Sample.Event),
          Now.Thread,
          Wanted.ByCpu ? Sample.Cpu : -1,
          Now.spaceOf(Mode),
          Mode,
          uint16_t(Sample.Ip.Value >> SampleOrigin::LowAddressBits)};
}

/// False if the sample is damaged.
inline bool SampleCounter::countSample(const DecodedSample &Next) {
  const SampleHead &Sample = Next.Fields;
  const std::optional<TimeRange> Selected = Wanted.rangeAround(Sample.Time);
  // A sample that reads counters also counts for other events than its own.
  if (!Selected || !Wanted.countsCpu(Sample.Cpu) ||
      (Needs != Need::Everything && !IsCounted[Sample.Event]))
    return true;
  const SampleOrigin Origin = enter(Next);
  if (Needs == Need::Payload)
    return countByPayload(Next, Origin);
  const ChainShape Shape =
      Needs == Need::Chain ? classify(Next) : ChainShape::HasCallers;
  if (Shape == ChainShape::HasCallers)
    return countInFull(Next, Origin);

  WithCallersInARow = 0;
  const bool EndsInJunk = Shape == ChainShape::BareThenJunk;
  if (Processes.objects().hasTimedCode() ||
      Sample.Period > BareSamples::LargestPeriod)
    return countByRowCache(Next, Origin, {EndsInJunk});
  TimeRange Valid = overlap(*Selected, Now.Valid);
  if (Wanted.TimeQuantum != 0)
    Valid = overlap(
        Valid, {Origin.TimeSlot,
                llvm::SaturatingAdd(Origin.TimeSlot, Wanted.TimeQuantum - 1)});
  Bare.add(Next.From, Next.Number, Sample, Origin, Valid, EndsInJunk);
  return true;
}

void SampleCounter::countBare(const BareSamples::Sum &Samples) {
  const SampleOrigin &Origin = Samples.Origin;
  SampleContext Context = Origin.context();
  Locator.moveTo({.User = Origin.Space, .Kernel = Origin.Space}, std::nullopt);
  const LocationId Where = Locator.locate(Samples.Address, Origin.Mode);
  if (Wanted.Stacks) {
    Stacks.readBare(Origin.Event, Where, Samples.EndsInJunk, Stack);
    Context.End = Stack.End;
  }
  Counts.count({Keys.context(Context), Where, {}, Samples.Cost}, {});
}

inline bool SampleCounter::countByPayload(const DecodedSample &Next,
                                          const SampleOrigin &Origin) {
  const uint32_t Event = Next.Fields.Event;
  PayloadReader::FieldWords Fields;
  return Decoder.decodePlainTail(Next.From, Event, Tail) &&
                 Payloads.readWords(Event, Tail.Raw, Fields)
             ? countByRowCache(Next, Origin, Fields)
             : countInFull(Next, Origin);
}

inline bool
SampleCounter::countByRowCache(const DecodedSample &Next,
                               const SampleOrigin &Origin,
                               const PayloadReader::FieldWords &Rest) {
  const SampleHead &Sample = Next.Fields;
  uint32_t &Row = Rows.rowOf(Origin, Sample.Ip, Rest);
  if (Row != RowCache::Unknown) {
    addSaturating(Counts[Row].Cost, {1, Sample.Period});
    if (Wanted.Listing)
      Counts.Listing.push_back(
          {Sample.Time, Sample.Period, Row, uint32_t(Next.Number)});
    return true;
  }
  if (!countInFull(Next, Origin))
    return false;
  // What a JIT address means depends on the time.
  if (const uint32_t Counted = Counts.lastRow();
      Keys[Counts[Counted].Where].Time == 0)
    Row = Counted;
  return true;
}

inline void SampleCounter::readStack(const SampleHead &Sample) {
  const LocationId Where = Locator.locate(Sample.Ip, CpuMode(Sample.CpuMode));
  if (Wanted.Stacks)
    Stacks.read(Sample, Tail, Where, Stack);
  else
    Stack.Frames.assign(1, Where);
}

void SampleCounter::enterAndReadStack(const DecodedSample &Next) {
  enter(Next);
  Locator.moveTo(Now, Next.Fields.Time);
  readStack(Next.Fields);
}

bool SampleCounter::countInFull(const DecodedSample &Next,
                                const SampleOrigin &Origin) {
  const SampleHead &Sample = Next.Fields;
  SampleContext Context = Origin.context();
  if ((Wanted.Stacks || Needs != Need::Chain) && !decodeTail(Next))
    return false;
  Locator.moveTo(Now, Sample.Time);
  if (Wanted.ByCgroup)
    Context.Cgroup = Processes.cgroup(Tail.Cgroup);
  findCosts(Sample);
  if (!Wanted.Events.empty())
    std::erase_if(Costs, [&](const EventCost &Cost) {
      return !IsCounted[Cost.Event.Index];
    });
  if (!Wanted.WeighBy.empty() && !weighCosts(Sample))
    return false;
  ListedSample When{.Time = Sample.Time, .Number = uint32_t(Next.Number)};
  if (Wanted.Branches && !Head.Events[Sample.Event].hasBranchCallStack())
    countBranches(Context, When);
  if (Costs.empty() || (Wanted.Branches && !Wanted.SamplesToo))
    return true;
  if (!Payloads.read(Sample.Event, Tail.Raw, Context.Payload))
    return false;
  if (Wanted.Accesses.any())
    Context.Access = findAccess(Sample);
  readStack(Sample);
  WithCallersInARow = Stack.Frames.size() > 1 ? WithCallersInARow + 1 : 0;
  if (Stack.Cookie)
    Waiting.push_back({Context, Costs, Stack, Now, Sample.Tid, When});
  else
    add(Context, Stack, Costs, When);
  return true;
}

/// Each branch weighs one, whatever its sample's period.
void SampleCounter::countBranches(SampleContext Context, ListedSample When) {
  constexpr unsigned FlagBits = ListedSample::BranchFlagBits;
  const BranchStack &Branches = Tail.Branches;
  for (size_t Index = 0; Index < Branches.size(); ++Index) {
    // The newest comes first.
    if (Wanted.ByRun)
      Context.RunEnd = Context.BranchFrom;
    Context.BranchFrom = Locator.locateInEitherMode(Branches.from(Index));
    const LocationId To = Locator.locateInEitherMode(Branches.to(Index));
    Context.Branch = Branches.mispredicted(Index) ? Prediction::Mispredicted
                     : Branches.predicted(Index)  ? Prediction::Predicted
                                                  : Prediction::Unknown;
    for (const EventCost &Cost : Costs) {
      Context.Event = Cost.Event;
      Counts.count({Keys.context(Context), To, {}, {1, 1}}, {});
      if (Wanted.Listing)
        Counts.Listing.push_back(
            {When.Time,
             Index << FlagBits | (Branches.flags(Index) % (1ULL << FlagBits)),
             Counts.lastRow(), When.Number});
    }
  }
}

/// Context is changed as it goes.
void SampleCounter::add(SampleContext &Context, const CallStack &Whole,
                        const std::vector<EventCost> &Each, ListedSample When) {
  Context.End = Whole.End;
  const std::tuple Sampled(Context.Event, Context.Payload, Context.Access);
  for (const EventCost &Cost : Each) {
    // A counter that was only read has no payload or data of its own.
    std::tie(Context.Event, Context.Payload, Context.Access) =
        Cost.Event == std::get<EventId>(Sampled)
            ? Sampled
            : std::tuple(Cost.Event, PayloadId(), AccessId());
    Counts.count({Keys.context(Context), Whole.Frames[0], {}, {1, Cost.Period}},
                 std::span(Whole.Frames).subspan(1));
    if (Wanted.Listing)
      Counts.Listing.push_back(
          {When.Time, Cost.Period, Counts.lastRow(), When.Number});
  }
}

void SampleCounter::add(WaitingSample &Sample, const CallStack &Whole) {
  if (Sample.ForReplay)
    Late.emplace_back(*Sample.ForReplay).Stack =
        numberOf(Sample.Then.Thread, Whole);
  else
    add(Sample.Context, Whole, Sample.Costs, Sample.When);
}

void SampleCounter::completeDeferred(const DeferredChains &Pooled) {
  std::erase_if(Waiting, [&](WaitingSample &Sample) {
    uint64_t Cookie = Sample.KernelHalf.Cookie.value_or(0);
    auto Chain = Pooled.find({Sample.Tid, Cookie});
    if (Chain == Pooled.end()) // A record without a trailer names no thread.
      Chain = Pooled.find({-1, Cookie});
    if (Chain == Pooled.end())
      return false;
    Locator.moveTo(Sample.Then, Sample.When.Time);
    Stack = Sample.KernelHalf;
    Stacks.addDeferredChain(
        {Chain->second.data(), Chain->second.size() / 8, Head.Order}, Stack);
    add(Sample, Stack);
    return true;
  });
}

void SampleCounter::finish() {
  Bare.flush();
  for (WaitingSample &Sample : Waiting) {
    Sample.KernelHalf.End = StackEnd::UserChainLost;
    add(Sample, Sample.KernelHalf);
  }
  Waiting.clear();
}

} // namespace llperf
