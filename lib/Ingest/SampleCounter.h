#ifndef LLPERF_INGEST_SAMPLECOUNTER_H
#define LLPERF_INGEST_SAMPLECOUNTER_H

#include "Ingest/AddressLocator.h"
#include "Ingest/DataLocator.h"
#include "Ingest/HotAddresses.h"
#include "Ingest/PayloadReader.h"
#include "Ingest/RecordWindow.h"
#include "Ingest/StackReader.h"
#include "Profile/CountTables.h"
#include "Profile/Query.h"

#include "absl/container/flat_hash_map.h"

#include <map>
#include <utility>
#include <vector>

namespace llperf {

/// The bytes of deferred user chains, by thread and cookie.
using DeferredChains =
    std::map<std::pair<int32_t, uint64_t>, std::vector<uint8_t>>;

/// One thread's share of the counting. Only integers are touched here.
class SampleCounter {
public:
  /// Wanted has no TimeShares left.
  SampleCounter(const Header &Head, std::span<const TraceFormat> Formats,
                const SampleDecoder &Decoder, const Query &Wanted,
                History &Past, CodeCatalog &Code);

  void count(const NumberedChunk &Records);

  /// A sample and its deferred chain may have gone to different counters, so
  /// between batches all chains are pooled and offered to every counter.
  DeferredChains takeDeferredChains() { return std::exchange(Arrived, {}); }
  void completeDeferred(const DeferredChains &Chains);
  /// Counts what is still held back, such as samples whose chains never came.
  void finish();

  CountTables &counts() { return Counts; }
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
    SampleKey Key;
    std::vector<EventCost> Costs;
    CallStack KernelHalf;
    Moment Then;
    int32_t Tid;
    ListedSample When;
  };

  struct DecodedSample {
    SampleHead Fields;
    const uint8_t *Start;
    uint64_t Number;
  };

  void keepDeferredChain(const Record &From);
  bool countSample(const DecodedSample &Next);
  StackReader::BareChain classify(const DecodedSample &Next);
  bool countBySketch(const DecodedSample &Next, const SampleKey &Key);
  void list(const DecodedSample &Next, uint32_t Row);
  bool canRememberLastRow() const;
  bool countInFull(const DecodedSample &Next, SampleKey Key);
  bool isSelected(const SampleHead &Sample) const;
  void findCosts(const SampleHead &Sample);
  void weighCosts(const SampleHead &Sample);
  AccessId findAccess(const SampleHead &Sample);
  void countBranches(SampleKey Key);
  void add(SampleKey Key, const CallStack &Frames,
           const std::vector<EventCost> &Each, ListedSample When);
  StackId intern(const CallStack &Frames);

  const Header &Head;
  const SampleDecoder &Decoder;
  const Query &Wanted;
  History &Past;
  /// Whether samples can be bare addresses. With stacks, only those whose
  /// chains hold no caller are.
  bool HasBareAddresses;
  /// Whether no more than the chain and the payload are needed of their tails.
  bool HasPlainTails;
  /// Whether samples are an address and a payload, which is often short.
  bool HasBarePayloads = false;

  CountTables Counts;
  AddressLocator Locator;
  StackReader Stacks;
  HotAddresses Hot;
  PayloadReader Payloads;
  DataLocator Data;
  /// By event.
  std::vector<bool> IsCounted;
  /// Rows by context, address and payload.
  struct SketchedSample {
    uint64_t Context, Address;
    PayloadReader::Sketch Payload;

    bool operator==(const SketchedSample &) const = default;
    template <typename H>
    friend H AbslHashValue(H State, const SketchedSample &Sample) {
      const auto &[A, B, C, D] = Sample.Payload;
      return H::combine(std::move(State), Sample.Context, Sample.Address, A, B,
                        C, D);
    }
  };
  absl::flat_hash_map<SketchedSample, uint32_t> SketchedRows;
  /// The row that the last sample was counted in.
  uint32_t LastRow = 0;

  // Of the sample in hand, or of the last one.
  Moment Now;
  int32_t NowPid = 0, NowTid = 0;
  SampleTail Tail;
  CallStack Stack;
  std::vector<EventCost> Costs;
  /// The last stack, outermost first. The next mostly starts the same way.
  std::vector<std::pair<LocationId, StackId>> LastStack;

  DeferredChains Arrived;
  std::vector<WaitingSample> Waiting;
  std::vector<uint64_t> SamplesRead;
  uint64_t Damaged = 0;
};

} // namespace llperf

#endif
