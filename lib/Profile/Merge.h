// Joining and tidying profiles, before they are named.
#ifndef LLPERF_PROFILE_MERGE_H
#define LLPERF_PROFILE_MERGE_H

#include "Profile/CountTables.h"
#include "Profile/Profile.h"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace llperf {

/// Adds the events that Into lacks, and returns where each of Others now is.
/// Events match by name: the second of a name with the second.
std::vector<EventId> mergeEvents(Table<Event> &Into,
                                 const Table<Event> &Others);

/// Adds profiles up, holding only the sum.
class ProfileMerger {
public:
  void add(const Profile &Other);
  Profile finish() &&;

private:
  ObjectId addObject(const MappedObject &Object);

  Profile Sum;
  CountTables Counts;
  std::map<std::tuple<int32_t, int32_t, std::string>, ThreadId> Threads;
  std::map<std::string, ObjectId> Objects;
  std::map<std::string, StringId> Strings;
};

/// Drops the locations, objects and threads that no sample refers to, and sorts
/// the rest, so that their order does not depend on how they were gathered.
void normalize(Profile &Counted);

} // namespace llperf

#endif
