#pragma once

#include "Profile/Query.h"
#include "Waits/Span.h"

namespace llperf {

/// Adds up spans by what the query tells apart, within the times and CPUs that
/// it selects. Each span counts as one sample.
class TimeSheet {
public:
  struct Entry {
    Activity What;
    uint64_t TimeSlot = 0;

    bool operator==(const Entry &) const = default;
    template <typename H> friend H AbslHashValue(H State, const Entry &E) {
      return H::combine(std::move(State), E.What, E.TimeSlot);
    }
  };
  /// How many rows cutting spans into time slots may add.
  static constexpr uint64_t MostSlots = 10'000'000;

  explicit TimeSheet(const Query &Wanted) : Wanted(Wanted) {}

  void add(const Span &Spent);
  /// For time that is known only as a sum, and has been selected.
  void addSum(const Activity &What, uint64_t Time, Weight Cost);

  size_t size() const { return Costs.size(); }
  const Entry &entry(uint32_t Number) const { return Entries[Number]; }
  Weight cost(uint32_t Number) const { return Costs[Number]; }
  /// Its rows are the numbers of entries.
  std::vector<ListedSample> takeListing() { return std::move(Listing); }
  std::vector<uint64_t> takeSpanLengths() { return std::move(SpanLengths); }
  bool hasTooManySlots() const { return ExtraSlots > MostSlots; }

private:
  void selectTimes();
  void addPart(const Span &Spent, uint64_t Start, uint64_t End);

  const Query &Wanted;
  /// In order and apart. Last is not part of one.
  std::vector<TimeRange> Selected;
  Interner<Entry> Entries;
  std::vector<Weight> Costs;
  std::vector<ListedSample> Listing;
  std::vector<uint64_t> SpanLengths;
  uint64_t ExtraSlots = 0;
};

} // namespace llperf
