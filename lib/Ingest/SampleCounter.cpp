#include "Ingest/SampleCounter.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace llperf {

using BareChain = StackReader::BareChain;

constexpr size_t RecordsFetchedAhead = 16;

SampleCounter::SampleCounter(const Header &Head,
                             std::span<const TraceFormat> Formats,
                             const SampleDecoder &Decoder, const Query &Wanted,
                             History &Past, CodeCatalog &Code)
    : Head(Head), Decoder(Decoder), Wanted(Wanted), Past(Past),
      HasBareAddresses(!Wanted.Payloads.any() && Wanted.WeighBy.empty() &&
                       Wanted.Events.empty()),
      HasPlainTails(!Wanted.Branches && !Wanted.ByCgroup &&
                    !Wanted.Accesses.any() && Wanted.WeighBy != LatencyName),
      Locator(Past, Counts, Code, Wanted.Listing),
      Stacks(Head, Wanted, Locator, Counts, Code), Hot(Counts),
      Payloads(Formats, Wanted, Counts),
      Data(Past, Counts, Code, Wanted.Accesses),
      SamplesRead(Head.Events.size()) {
  for (const Attribute &Event : Head.Events) {
    IsCounted.push_back(Wanted.countsEvent(Event.Name));
    if (Event.has(sample_bit::Read) ||
        (Wanted.Stacks &&
         (Event.has(sample_bit::RegsUser) || Event.hasBranchCallStack())))
      HasPlainTails = false;
  }
  HasBareAddresses &= HasPlainTails;
  HasBarePayloads = HasPlainTails && Wanted.Payloads.any() && !Wanted.Stacks &&
                    Wanted.WeighBy.empty();
}

void SampleCounter::keepDeferredChain(const Record &From) {
  if (auto Deferred = DeferredChainRecord::parse(From))
    Arrived[{Decoder.trailer(From).Tid, Deferred->Cookie}].assign(
        Deferred->Chain.Data, Deferred->Chain.Data + 8 * Deferred->Chain.Count);
}

/// The time goes in waiting for memory, so samples are decoded in groups, and
/// the table entries of a whole group are fetched at once.
void SampleCounter::count(const NumberedChunk &Records) {
  Now.Thread = {}; // The history may have grown.
  const bool NeedsHistory = Wanted.needsHistory();
  std::array<DecodedSample, 64> Group;
  for (size_t Index = 0; Index < Records.Starts.size();) {
    size_t Size = 0;
    for (; Size < Group.size() && Index < Records.Starts.size(); ++Index) {
      DecodedSample &Next = Group[Size];
      Next.Start = Records.Data.get() + Records.Starts[Index];
      Next.Number = Records.FirstNumber + Index;
      if (size_t Ahead = Index + RecordsFetchedAhead;
          Ahead < Records.Starts.size()) {
        __builtin_prefetch(Records.Data.get() + Records.Starts[Ahead]);
        __builtin_prefetch(Records.Data.get() + Records.Starts[Ahead] + 63);
      }
      Record Current = Record::at(Next.Start, Head.Order);
      if (Current.Type == RecordType::CallchainDeferred && Wanted.Stacks)
        keepDeferredChain(Current);
      if (Current.Type != RecordType::Sample)
        continue;
      bool IsWhole = Decoder.decodeHead(Current, Next.Fields);
      Damaged += !IsWhole;
      Size += IsWhole;
      if (!NeedsHistory) {
        Next.Fields.Ip = {};
        Next.Fields.Pid = Next.Fields.Tid = -1;
      }
      RuntimeAddress Ip = Next.Fields.Ip;
      __builtin_prefetch(
          HasBareAddresses
              ? Hot.likelyPlace(Ip)
              : Locator.likelyPlace(Ip, CpuMode(Next.Fields.CpuMode)));
    }
    for (const DecodedSample &Next : std::span(Group).first(Size))
      ++(countSample(Next) ? SamplesRead[Next.Fields.Event] : Damaged);
  }
}

inline bool SampleCounter::isSelected(const SampleHead &Sample) const {
  if (!Wanted.Cpus.empty() &&
      !std::binary_search(Wanted.Cpus.begin(), Wanted.Cpus.end(),
                          uint32_t(Sample.Cpu)))
    return false;
  return Wanted.Times.empty() ||
         std::any_of(
             Wanted.Times.begin(), Wanted.Times.end(), [&](TimeRange Range) {
               return Range.First <= Sample.Time && Sample.Time <= Range.Last;
             });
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

void SampleCounter::weighCosts(const SampleHead &Sample) {
  std::optional<int64_t> Field = Payloads.weightIn(Sample.Event, Tail.Raw);
  for (EventCost &Cost : Costs)
    Cost.Period =
        Field ? llvm::SaturatingMultiply(Cost.Period, weightOf(*Field))
        : Wanted.WeighBy == LatencyName ? weightOfLatency(Tail.Latency)
                                        : 0;
}

AccessId SampleCounter::findAccess(const SampleHead &Sample) {
  const Attribute &Event = Head.Events[Sample.Event];
  const AccessParts &Parts = Wanted.Accesses;
  DataAccess Touched = Parts.locates() && Event.has(sample_bit::Addr)
                           ? Data.locate(Sample.DataAddress, Now)
                           : DataAccess();
  Touched.Source = Parts.Source && Event.hasDataSource() ? Tail.DataSource : 0;
  Touched.Latency = Parts.Latency ? Tail.Latency : 0;
  return Touched == DataAccess() ? AccessId() : Counts.access(Touched);
}

inline BareChain SampleCounter::classify(const DecodedSample &Next) {
  if (!HasBareAddresses || !Wanted.Stacks)
    return HasBareAddresses ? BareChain::Yes : BareChain::No;
  return Stacks.classify(
      Next.Fields,
      Decoder.chainOf(Record::at(Next.Start, Head.Order), Next.Fields.Event));
}

inline void SampleCounter::list(const DecodedSample &Next, uint32_t Row) {
  if (Wanted.Listing)
    Counts.list(
        {Next.Fields.Time, Next.Fields.Period, Row, uint32_t(Next.Number)});
}

/// What a JIT address means depends on the time.
bool SampleCounter::canRememberLastRow() const {
  return Counts[Counts.keyOf(LastRow).Where].Time == 0;
}

[[gnu::always_inline]] inline bool
SampleCounter::countSample(const DecodedSample &Next) {
  const SampleHead &Sample = Next.Fields;
  if (!isSelected(Sample))
    return true;
  uint64_t Time = Decoder.isTimed() ? Sample.Time : Next.Number;
  if (!Now.Thread || Sample.Tid != NowTid || Sample.Pid != NowPid ||
      Time < Now.Valid.First || Time > Now.Valid.Last) {
    NowPid = Sample.Pid;
    NowTid = Sample.Tid;
    Now = Past.at(NowPid, NowTid, Time);
    Locator.moveTo(Now);
  }
  EventId Event(Sample.Event);
  int32_t Cpu = Wanted.ByCpu ? Sample.Cpu : -1;
  uint64_t Slot = Wanted.TimeQuantum == 0
                      ? 0
                      : Sample.Time - Sample.Time % Wanted.TimeQuantum;
  auto Key = [&] {
    return SampleKey{
        .Event = Event, .Thread = Now.Thread, .Cpu = Cpu, .Time = Slot};
  };
  BareChain Bare = classify(Next);
  if (Bare == BareChain::No && !HasBarePayloads)
    return countInFull(Next, Key());

  CpuMode Mode = CpuMode(Sample.CpuMode);
  Hot.enter({Slot, Event, Now.Thread, Cpu, Locator.spaceOf(Mode), Mode});
  if (HasBarePayloads)
    return countBySketch(Next, Key());
  bool EndsInJunk = Bare == BareChain::BeforeJunk;
  HotAddresses::Entry &Seen = Hot.find(Sample.Ip, EndsInJunk);
  if (Seen.isKnown()) {
    Seen.Pending += {1, Sample.Period};
    list(Next, Seen.Row);
    return true;
  }
  if (!countInFull(Next, Key()))
    return false;
  if (canRememberLastRow())
    Hot.remember(Seen, Sample.Ip, EndsInJunk, LastRow);
  return true;
}

bool SampleCounter::countBySketch(const DecodedSample &Next,
                                  const SampleKey &Key) {
  // Past this, payloads are mostly distinct and the table is no help.
  constexpr size_t MostSketches = 1 << 15;
  const SampleHead &Sample = Next.Fields;
  SketchedSample Seen{Hot.tag(), Sample.Ip.Value, {}};
  if (!IsCounted[Sample.Event] ||
      !Decoder.decodePlainTail(Record::at(Next.Start, Head.Order), Sample.Event,
                               Tail) ||
      !Payloads.sketch(Sample.Event, Tail.Raw, Seen.Payload))
    return countInFull(Next, Key);
  if (auto Known = SketchedRows.find(Seen); Known != SketchedRows.end()) {
    Counts.addTo(Known->second, {1, Sample.Period});
    list(Next, Known->second);
    return true;
  }
  if (!countInFull(Next, Key))
    return false;
  if (SketchedRows.size() == MostSketches)
    SketchedRows.clear();
  if (canRememberLastRow())
    SketchedRows.emplace(Seen, LastRow);
  return true;
}

bool SampleCounter::countInFull(const DecodedSample &Next, SampleKey Key) {
  const SampleHead &Sample = Next.Fields;
  Record From = Record::at(Next.Start, Head.Order);
  if ((Wanted.Stacks || !HasBareAddresses) &&
      !(HasPlainTails ? Decoder.decodePlainTail(From, Sample.Event, Tail)
                      : Decoder.decodeTail(From, Sample.Event, Tail)))
    return false;
  Locator.setTime(Sample.Time);
  Key.Where = Locator.locate(Sample.Ip, CpuMode(Sample.CpuMode));
  if (Wanted.ByCgroup)
    Key.Cgroup = Past.cgroup(Tail.Cgroup);
  findCosts(Sample);
  if (!Wanted.Events.empty())
    std::erase_if(Costs, [&](const EventCost &Cost) {
      return !IsCounted[Cost.Event.Index];
    });
  if (!Wanted.WeighBy.empty())
    weighCosts(Sample);
  if (Wanted.Branches) {
    if (!Head.Events[Sample.Event].hasBranchCallStack())
      countBranches(Key);
    if (!Wanted.SamplesToo)
      return true;
  }
  if (!Payloads.read(Sample.Event, Tail.Raw, Key.Payload))
    return false;
  if (Wanted.Accesses.any())
    Key.Access = findAccess(Sample);
  if (Wanted.Stacks)
    Stacks.read(Sample, Tail, Key.Where, Stack);
  ListedSample When{.Time = Sample.Time, .Number = uint32_t(Next.Number)};
  if (Stack.Cookie)
    Waiting.push_back({Key, Costs, Stack, Now, Sample.Tid, When});
  else
    add(Key, Stack, Costs, When);
  return true;
}

/// Each branch weighs one, whatever its sample's period.
void SampleCounter::countBranches(SampleKey Key) {
  const BranchStack &Branches = Tail.Branches;
  for (size_t Index = 0; Index < Branches.size(); ++Index) {
    Key.BranchFrom = Locator.locateInEitherMode(Branches.from(Index));
    Key.Where = Locator.locateInEitherMode(Branches.to(Index));
    Key.Branch = Branches.mispredicted(Index) ? Prediction::Mispredicted
                 : Branches.predicted(Index)  ? Prediction::Predicted
                                              : Prediction::Unknown;
    if (Wanted.Stacks)
      Key.Stack = Counts.stack({}, Key.Where);
    for (const EventCost &Cost : Costs) {
      Key.Event = Cost.Event;
      Counts.count(Key, {1, 1});
    }
  }
}

StackId SampleCounter::intern(const CallStack &Frames) {
  size_t Depth = Frames.Frames.size(), Shared = 0;
  auto FromOutside = Frames.Frames.rbegin();
  for (size_t Most = std::min(Depth, LastStack.size());
       Shared < Most && LastStack[Shared].first == *FromOutside; ++FromOutside)
    ++Shared;
  LastStack.resize(Depth);
  StackId Node = Shared == 0 ? StackId() : LastStack[Shared - 1].second;
  for (; Shared < Depth; ++Shared, ++FromOutside) {
    Node = Counts.stack(Node, *FromOutside);
    LastStack[Shared] = {*FromOutside, Node};
  }
  return Node;
}

void SampleCounter::add(SampleKey Key, const CallStack &Frames,
                        const std::vector<EventCost> &Each, ListedSample When) {
  if (Each.empty())
    return;
  Key.Stack = intern(Frames);
  Key.End = Frames.End;
  const SampleKey Sampled = Key;
  for (const EventCost &Cost : Each) {
    // A counter that was only read has no payload or data of its own.
    Key.Event = Cost.Event;
    Key.Payload = Key.Event == Sampled.Event ? Sampled.Payload : PayloadId();
    Key.Access = Key.Event == Sampled.Event ? Sampled.Access : AccessId();
    When.Period = Cost.Period;
    When.Row = LastRow = Counts.count(Key, {1, Cost.Period});
    if (Wanted.Listing)
      Counts.list(When);
  }
}

void SampleCounter::completeDeferred(const DeferredChains &Chains) {
  std::erase_if(Waiting, [&](const WaitingSample &Sample) {
    uint64_t Cookie = Sample.KernelHalf.Cookie.value_or(0);
    auto Chain = Chains.find({Sample.Tid, Cookie});
    if (Chain == Chains.end()) // A record without a trailer names no thread.
      Chain = Chains.find({-1, Cookie});
    if (Chain == Chains.end())
      return false;
    Locator.moveTo(Sample.Then);
    Locator.setTime(Sample.When.Time);
    Stack = Sample.KernelHalf;
    Stacks.addDeferredChain(
        {Chain->second.data(), Chain->second.size() / 8, Head.Order}, Stack);
    add(Sample.Key, Stack, Sample.Costs, Sample.When);
    return true;
  });
}

void SampleCounter::finish() {
  Hot.flush();
  for (WaitingSample &Sample : Waiting) {
    Sample.KernelHalf.End = StackEnd::UserChainLost;
    add(Sample.Key, Sample.KernelHalf, Sample.Costs, Sample.When);
  }
  Waiting.clear();
}

} // namespace llperf
