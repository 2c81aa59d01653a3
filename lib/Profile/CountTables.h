// A profile while it is being counted. Each thread fills tables of its own, and
// `gather` joins them at the end.
#pragma once

#include "Profile/Dimensions.h"
#include "Profile/StackCounter.h"
#include "Support/Parallel.h"

namespace llperf {

/// What samples refer to, each stored once. For one thread.
struct KeyTables {
  Interner<Location> Locations;
  Interner<SampleContext> Contexts;
  Interner<DataAccess> Accesses;
  /// Payloads that are not yet text.
  Interner<std::string> PayloadBytes;

  LocationId location(const Location &Where) {
    return LocationId(Locations(Where));
  }
  const Location &operator[](LocationId Where) const {
    return Locations[Where.Index];
  }
  ContextId context(const SampleContext &Context) {
    if (!LastContext || Contexts[LastContext.Index] != Context)
      LastContext = ContextId(Contexts(Context));
    return LastContext;
  }

private:
  /// Samples mostly have the context of the one before.
  ContextId LastContext;
};

struct SampleTable : StackCounter<SampleCount, LocationId> {
  std::vector<ListedSample> Listing;
};

/// One thread's share. Several may have the same Keys.
struct CountTables {
  KeyTables *Keys;
  SampleTable *Samples;
};

/// Moves the counts into Into, which already has the threads and objects that
/// they refer to. Drops the locations, objects and threads that nothing refers
/// to, and sorts the rest and the listing, so that no order tells how the work
/// was shared. Returns the payloads' bytes, by their new ids.
std::vector<std::string> gather(std::span<const CountTables> Shares,
                                Profile &Into, Workers Threads);

} // namespace llperf
