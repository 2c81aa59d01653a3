#ifndef LLPERF_INGEST_BARESAMPLES_H
#define LLPERF_INGEST_BARESAMPLES_H

#include "Ingest/ChainClassifier.h"
#include "Ingest/RecordWindow.h"
#include "Ingest/SampleContext.h"
#include "Ingest/WordMap.h"
#include "PerfData/SampleDecoder.h"
#include "Profile/CountTables.h"
#include "Profile/Query.h"

#include <functional>

namespace llperf {

/// Sums the samples that are no more than an address, by that address. They are
/// located later and in order, while the tables that this takes stay in the
/// cache. For one thread.
class BareSamples {
public:
  struct Sum {
    const SampleContext &Context;
    RuntimeAddress Address;
    bool EndsInJunk;
    Weight Cost;
  };

  /// Settle enters a sum in Counts. Foresee is told of most a little earlier.
  BareSamples(const Header &Head, const SampleDecoder &Decoder,
              const Query &Wanted, ChainClassifier &Chains, CountTables &Counts,
              std::function<void(const Sum &)> Settle,
              std::function<void(const Sum &)> Foresee);

  /// Of a sample that can be added.
  static constexpr uint64_t LargestPeriod = uint64_t(1) << 43;

  /// Adds a sample, and opens a shortcut for those like it: records of the same
  /// thread, event, CPU and mode have the same context throughout Valid.
  void add(const Record &From, uint64_t Number, const SampleHead &Sample,
           const SampleContext &Context, TimeRange Valid, bool EndsInJunk);
  /// Adds the records from First on that have a shortcut, without decoding
  /// them, and returns where it stopped. SamplesRead is by event.
  size_t addByShortcuts(const NumberedChunk &Records, size_t First,
                        std::span<uint64_t> SamplesRead);
  /// For when the history has grown.
  void closeShortcuts();

  /// Settles all the sums.
  void flush();

private:
  /// The bytes of a record that decide its context, but for its time.
  struct Signature {
    uint64_t Task = 0, EventId = 0, CpuAndMode = UINT64_MAX;

    bool operator==(const Signature &) const = default;
  };
  struct alignas(64) Shortcut {
    Signature Seen;
    uint64_t FirstTime = 0, Duration = 0;
    /// All of a key but the address and the bit for junk.
    uint64_t KeyBits = 0;
    /// For records that have none.
    uint64_t Period = 0;
    uint32_t Event = 0;
    AddressSpaces::State Space;
  };

  static Signature signatureOf(const uint8_t *Body, uint8_t Mode,
                               SampleLayout Fields);
  Shortcut &shortcutFor(const Signature &Seen);
  void addToSum(uint64_t Key, uint64_t Period);
  void list(uint64_t Key, ListedSample Sample);
  Sum unpack(WordMap::Entry Packed) const;

  /// Nothing where records cannot be read without decoding. Fields that decide
  /// nothing are absent.
  std::optional<SampleLayout> Layout;
  bool WithStacks, Lists;
  /// The bits of an address that go into a key.
  uint64_t AddressMask;
  ChainClassifier &Chains;
  CountTables &Counts;
  std::function<void(const Sum &)> Settle, Foresee;

  ContextNumbers Contexts;
  /// Packed sums by key or, for a listing, which needs them at once, rows plus
  /// one.
  WordMap Sums;
  static constexpr unsigned ShortcutBits = 7;
  std::array<Shortcut, 1 << ShortcutBits> Shortcuts;
  bool HasShortcuts = false;
};

} // namespace llperf

#endif
