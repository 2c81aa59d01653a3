#ifndef LLPERF_PROFILE_COUNTTABLES_H
#define LLPERF_PROFILE_COUNTTABLES_H

#include "Profile/Overflow.h"
#include "Profile/Profile.h"

#include <memory>
#include <vector>

namespace llperf {

/// A profile's locations, stacks, accesses and counts while they are gathered,
/// each stored once. For one thread.
class CountTables {
public:
  CountTables();
  CountTables(CountTables &&) noexcept;
  ~CountTables();

  LocationId location(const Location &Where);
  void prefetch(const Location &Where) const;
  const Location &operator[](LocationId Where) const {
    return Locations[Where];
  }
  StackId stack(StackId Caller, LocationId Where);
  /// Frames come innermost first.
  StackId stack(std::span<const LocationId> Frames);
  AccessId access(const DataAccess &Touched);
  /// Numbers payloads that are not yet text, by their bytes.
  PayloadId payload(std::string_view Bytes);
  size_t payloadCount() const { return PayloadEnds.size(); }
  std::string_view operator[](PayloadId Which) const {
    size_t Start = Which.Index == 0 ? 0 : PayloadEnds[Which.Index - 1];
    return {PayloadBytes.data() + Start, PayloadEnds[Which.Index] - Start};
  }
  /// Counts wait in a short queue while their rows are fetched.
  void count(const SampleKey &Key, Weight Cost);
  /// The row of the last count.
  uint32_t lastRow();
  const SampleKey &keyOf(uint32_t Row) const { return Samples[Row].Key; }
  void addTo(uint32_t Row, Weight Cost) {
    addSaturating(Samples[Row].Cost, Cost);
  }
  void list(const ListedSample &Sample) { Listing.push_back(Sample); }

  /// Makes room for that many samples with locations of their own.
  void expect(size_t Rows);

  /// Other's events, threads, objects and strings are the same as ours.
  void add(CountTables Other);
  /// Replaces those tables of Into, and ends this one's use.
  void moveInto(Profile &Into) &&;

private:
  struct Indexes;

  StackId stack(StackNode Node, uint32_t Hash);
  std::vector<StackId> addStacks(Table<StackNode> &Others,
                                 const std::vector<LocationId> &NewLocations);
  void emptyQueue();

  Table<Location> Locations;
  Table<StackNode> Stacks;
  Table<DataAccess> Accesses;
  std::string PayloadBytes;
  std::vector<size_t> PayloadEnds;
  std::vector<SampleCount> Samples;
  std::vector<ListedSample> Listing;
  std::unique_ptr<Indexes> Index;
};

} // namespace llperf

#endif
