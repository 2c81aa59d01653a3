// One thread's share of the counting. Only integers are touched here.
//
// countInFull is the plain way, and can count any sample: it locates each
// frame, fills in each dimension, and adds the cost to the row for those. Two
// quicker ways give the same rows for samples that need less. BareSamples takes
// those that are only an address, and RowCache those that a few numbers
// describe. Query::CountsPlainly turns both off, so that tests can compare.
#pragma once

#include "Ingest/AddressLocator.h"
#include "Ingest/BareSamples.h"
#include "Ingest/DataLocator.h"
#include "Ingest/PayloadReader.h"
#include "Ingest/RecordWindow.h"
#include "Ingest/RowCache.h"
#include "Ingest/StackReader.h"
#include "Ingest/TaskEventReader.h"
#include "Profile/CountTables.h"
#include "Profile/Query.h"

namespace llperf {

/// The bytes of deferred user chains, by thread and cookie.
using DeferredChains =
    std::map<std::pair<int32_t, uint64_t>, std::vector<uint8_t>>;

class SampleCounter {
public:
  /// Of the times in Wanted, it heeds only the ranges.
  SampleCounter(const Header &Head, std::span<const TraceFormat> Formats,
                const SampleDecoder &Decoder, const Query &Wanted,
                History &Processes, CodeCatalog &Code);

  void count(const NumberedChunk &Records);

  /// For a replay, in place of count: counts only stacks, for task events to
  /// refer to. This is the counter number Lane of Lanes.
  void prepareForReplay(std::span<const TraceFormat> Formats,
                        const WaitSources &Sources, CodeCatalog &Code,
                        size_t Lane, size_t Lanes);
  std::vector<TaskEvent> readTaskEvents(const NumberedChunk &Records);
  /// Those that had to wait for their deferred chains.
  std::vector<TaskEvent> takeLateEvents() { return std::exchange(Late, {}); }
  /// The time of the oldest that still does.
  uint64_t oldestWaiting() const;

  /// A sample and its deferred chain may have gone to different counters, so
  /// between batches all chains are pooled and offered to every counter.
  DeferredChains takeDeferredChains() { return std::exchange(Arrived, {}); }
  void completeDeferred(const DeferredChains &Pooled);
  /// Counts what is still held back, such as samples whose chains never came.
  void finish();

  CountTables counts() { return {&Keys, &Counts}; }
  /// SAMPLE records by event, and those that could not be read.
  const std::vector<uint64_t> &samplesRead() const { return SamplesRead; }
  uint64_t damagedSamples() const { return Damaged; }
  bool metUnknownMachine() const { return Stacks.metUnknownMachine(); }

private:
  struct EventCost {
    EventId Event;
    uint64_t Period;
  };
  struct WaitingSample {
    SampleContext Context;
    std::vector<EventCost> Costs;
    CallStack KernelHalf;
    Moment Then;
    int32_t Tid;
    ListedSample When;
    std::optional<TaskEvent> ForReplay;
  };

  struct DecodedSample {
    const Record &From;
    SampleHead Fields;
    uint64_t Number;
  };
  /// How much of a sample, beyond its fixed fields, the query needs.
  enum class Need : uint8_t { Chain, Payload, ChainAndPayload, Everything };

  static Need findNeed(const Header &Head, const Query &Wanted);
  /// If so, finding out whether a chain is bare is not worth its time.
  bool expectsCallers() const { return WithCallersInARow >= 8; }
  size_t prefetchChains(const NumberedChunk &Records, size_t First);
  void countRecord(const Record &From, uint64_t Number);
  void keepDeferredChain(const Record &From);
  bool countSample(const DecodedSample &Next);
  SampleOrigin enter(const DecodedSample &Next);
  ChainShape classify(const DecodedSample &Next);
  void countBare(const BareSamples::Sum &Samples);
  bool countByPayload(const DecodedSample &Next, const SampleOrigin &Origin);
  bool countByRowCache(const DecodedSample &Next, const SampleOrigin &Origin,
                       const PayloadReader::FieldWords &Rest);
  bool countInFull(const DecodedSample &Next, const SampleOrigin &Origin);
  /// As much of it as the query needs. False if it is damaged.
  bool decodeTail(const DecodedSample &Next) {
    return Needs == Need::Everything
               ? Decoder.decodeTail(Next.From, Next.Fields.Event, Tail)
               : Decoder.decodePlainTail(Next.From, Next.Fields.Event, Tail);
  }
  void readStack(const SampleHead &Sample);
  void enterAndReadStack(const DecodedSample &Next);
  void findCosts(const SampleHead &Sample);
  bool weighCosts(const SampleHead &Sample);
  AccessId findAccess(const SampleHead &Sample);
  void countBranches(SampleContext Context, ListedSample When);
  void add(SampleContext &Context, const CallStack &Whole,
           const std::vector<EventCost> &Each, ListedSample When);
  void add(WaitingSample &Sample, const CallStack &Whole);
  bool readTaskSample(const DecodedSample &Next, std::vector<TaskEvent> &Into);
  StackNumber numberOf(ThreadId Task, const CallStack &Whole);

  const Header &Head;
  const SampleDecoder &Decoder;
  const Query &Wanted;
  History &Processes;
  Need Needs;

  KeyTables Keys;
  SampleTable Counts;
  AddressLocator Locator;
  StackReader Stacks;
  ChainClassifier Chains;
  BareSamples Bare;
  RowCache Rows;
  PayloadReader Payloads;
  DataLocator Data;
  /// By event.
  std::vector<bool> IsCounted;

  // Of the sample in hand, or of the last one.
  Moment Now;
  int32_t NowPid = 0, NowTid = 0;
  SampleTail Tail;
  CallStack Stack;
  std::vector<EventCost> Costs;

  std::unique_ptr<TaskEventReader> Tasks;
  size_t OwnLane = 0, LaneCount = 1;
  std::vector<TaskEvent> Late;

  DeferredChains Arrived;
  std::vector<WaitingSample> Waiting;
  std::vector<uint64_t> SamplesRead;
  uint64_t Damaged = 0, WithCallersInARow = 0;
};

} // namespace llperf
