#ifndef LLPERF_PROFILE_COUNTTABLES_H
#define LLPERF_PROFILE_COUNTTABLES_H

#include "Profile/Profile.h"

#include <memory>
#include <vector>

namespace llperf {

/// New ids, by old id. An empty table changes none.
struct Renumbering {
  std::vector<EventId> Events;
  std::vector<ThreadId> Threads;
  std::vector<ObjectId> Objects;
  std::vector<StringId> Strings;
};

/// A profile's locations, stacks and counts while they are gathered, each
/// stored once. For one thread.
class CountTables {
public:
  CountTables();
  CountTables(CountTables &&) noexcept;
  ~CountTables();

  /// Only the members that Ingest fills in tell locations apart.
  LocationId location(const Location &Where);
  const Location &operator[](LocationId Where) const {
    return Locations[Where];
  }
  StackId stack(StackId Caller, LocationId Where);
  void count(const SampleKey &Key, Weight Cost);

  /// Adds the locations, stacks and samples of a profile not yet named.
  void add(const Profile &Other, const Renumbering &Ids);
  /// Replaces those three tables of Into, and ends this one's use.
  void moveInto(Profile &Into) &&;

private:
  struct Indexes;

  Table<Location> Locations;
  Table<StackNode> Stacks;
  std::vector<SampleCount> Samples;
  std::unique_ptr<Indexes> Index;
};

} // namespace llperf

#endif
