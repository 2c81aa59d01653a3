#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Parallel.h"

namespace llperf {

/// Adds the events that Into lacks, and returns where each of Others now is.
/// Events match by name: the second of a name with the second.
std::vector<EventId> mergeEvents(Table<Event> &Into,
                                 const Table<Event> &Others);

/// Says of each event that the query counts what it is weighed by.
void noteWeights(Table<Event> &Events, const Query &Wanted);

/// Adds profiles up, holding only the sum, and of that only the dimensions and
/// names that a query asks for. It selects nothing: each input did that as it
/// was read. Each sample keeps the names that its own profile gave it.
class ProfileMerger {
public:
  /// Events fixes the ids of the events in it.
  ProfileMerger(const Query &Wanted, Workers Threads, Table<Event> Events = {});
  ~ProfileMerger();

  /// Keep is asked of each row of the samples; without it, all are added.
  void add(const Profile &Other, llvm::function_ref<bool(size_t)> Keep = {});
  /// No two rows of its samples are equal, and each stack is stored once.
  Profile finish() &&;

private:
  struct State;
  class Importer;
  std::unique_ptr<State> Self;
};

} // namespace llperf
