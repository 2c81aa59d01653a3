#ifndef LLPERF_PROFILE_MERGE_H
#define LLPERF_PROFILE_MERGE_H

#include "Profile/Profile.h"
#include "Profile/Query.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>
#include <vector>

namespace llperf {

/// Adds the events that Into lacks, and returns where each of Others now is.
/// Events match by name: the second of a name with the second.
std::vector<EventId> mergeEvents(Table<Event> &Into,
                                 const Table<Event> &Others);

/// Says of each event that the query counts what it is weighed by.
void noteWeights(Table<Event> &Events, const Query &Wanted);

/// Adds profiles up, holding only the sum, and of that only what a query asks
/// for. Rows are equal only if all their content is, so each sample keeps the
/// names that its own profile gave it.
class ProfileMerger {
public:
  enum class Stage : uint8_t { Counted, Named };

  /// Events fixes the ids of the events in it.
  ProfileMerger(const Query &Wanted, Stage Inputs, Table<Event> Events = {});
  ~ProfileMerger();

  /// Without Keep, all its samples.
  void add(const Profile &Other,
           llvm::function_ref<bool(const SampleKey &)> Keep = nullptr);
  Profile finish() &&;

private:
  struct State;
  class Importer;
  std::unique_ptr<State> Self;
};

} // namespace llperf

#endif
