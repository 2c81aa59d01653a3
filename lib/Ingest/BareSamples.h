// The quickest way to count, for samples that are no more than an address:
// those of a flat report, and those whose chain has no caller.
//
// Such samples are only summed by their raw address, and each distinct address
// is located at the end. Most are not even decoded. Once one sample of thread
// 42 in user mode has been, a shortcut remembers its origin and how long that
// holds (until the next mmap, say), and later records with the same thread and
// mode go straight from their bytes to their sum.
#pragma once

#include "Ingest/ChainClassifier.h"
#include "Ingest/RecordWindow.h"
#include "Ingest/SampleOrigin.h"
#include "Ingest/WordMap.h"
#include "PerfData/SampleDecoder.h"
#include "Profile/CountTables.h"
#include "Profile/Query.h"

namespace llperf {

/// For one thread.
class BareSamples {
public:
  struct Sum {
    const SampleOrigin &Origin;
    RuntimeAddress Address;
    bool EndsInJunk;
    Weight Cost;
  };

  /// Count locates a sum and enters it in Counts. Prefetch hears of most sums a
  /// little earlier.
  BareSamples(const Header &Head, const SampleDecoder &Decoder,
              const Query &Wanted, ChainClassifier &Chains, SampleTable &Counts,
              std::function<void(const Sum &)> Count,
              std::function<void(const Sum &)> Prefetch);

  /// Of a sample that can be added.
  static constexpr uint64_t LargestPeriod = uint64_t(1) << 43;

  /// Adds a sample, and opens a shortcut for those like it: records of the same
  /// thread, event, CPU and mode have the same origin throughout Valid.
  void add(const Record &From, uint64_t Number, const SampleHead &Sample,
           const SampleOrigin &Origin, TimeRange Valid, bool EndsInJunk);
  /// Adds the records from First on that have a shortcut, without decoding
  /// them, and returns where it stopped. SamplesRead is by event.
  size_t addByShortcuts(const NumberedChunk &Records, size_t First,
                        std::span<uint64_t> SamplesRead);
  /// For when the history has grown.
  void closeShortcuts();

  /// Counts all the sums.
  void flush();

private:
  /// The bytes of a record that decide its origin, but for its time.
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
  SampleTable &Counts;
  std::function<void(const Sum &)> Count, Prefetch;

  OriginNumbers Origins;
  /// Packed sums by key or, for a listing, which needs them at once, rows plus
  /// one.
  WordMap Sums;
  static constexpr unsigned ShortcutBits = 7;
  std::array<Shortcut, 1 << ShortcutBits> Shortcuts;
  bool HasShortcuts = false;
};

} // namespace llperf
