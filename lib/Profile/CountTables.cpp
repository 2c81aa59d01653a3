#include "Profile/CountTables.h"

#include "Support/ParallelSort.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

template <typename... F> struct Overloaded : F... {
  using F::operator()...;
};

/// Keeps the used rows, ordered by KeyOf, and returns their new ids.
template <typename T, typename F>
std::vector<Id<T>> keepSorted(Table<T> &Rows, const std::vector<bool> &Used,
                              F KeyOf) {
  std::vector<uint32_t> Order;
  for (uint32_t Row = 0; Row < Rows.size(); ++Row)
    if (Used[Row])
      Order.push_back(Row);
  llvm::stable_sort(Order, [&](uint32_t A, uint32_t B) {
    return KeyOf(Rows[A]) < KeyOf(Rows[B]);
  });
  std::vector<Id<T>> NewIds(Rows.size());
  Table<T> Kept;
  for (const uint32_t Row : Order)
    NewIds[Row] = Kept.add(std::move(Rows[Row]));
  Rows = std::move(Kept);
  return NewIds;
}

/// Threads leave long sorted runs, which merge much faster than they sort.
void sortListing(Profile &Counted, Workers Threads) {
  const auto Earlier = [&](const ListedSample &A, const ListedSample &B) {
    if (A.Time != B.Time || A.Number != B.Number)
      return std::tie(A.Time, A.Number) < std::tie(B.Time, B.Number);
    const auto Place = [&](const ListedSample &Listed) {
      const SampleContext &Of = Counted.context(Counted.Samples[Listed.Row]);
      return std::pair(Of.Event, Of.BranchFrom ? Listed.Period : UINT64_MAX);
    };
    return Place(A) < Place(B);
  };
  std::vector Runs = {Counted.Listing.begin()};
  while (Runs.back() != Counted.Listing.end())
    Runs.push_back(
        std::is_sorted_until(Runs.back(), Counted.Listing.end(), Earlier));
  mergeRuns(Threads, Runs, Earlier);
}

class Gatherer {
public:
  Gatherer(std::span<const CountTables> Counts, Profile &Into, Workers Threads)
      : Into(Into), Threads(Threads) {
    for (const auto &[Keys, Samples] : Counts) {
      if (Sources.empty() || Sources.back().Original != Keys)
        Sources.push_back({Keys, std::move(Keys->Locations).take(),
                           std::move(Keys->Contexts).take(),
                           std::move(Keys->Accesses).take()});
      Shares.push_back({Samples, Sources.size() - 1});
    }
  }

  std::vector<std::string> run() && {
    findUsedLocations();
    parallelFor(Threads, 2, [&](size_t Task, unsigned) {
      if (Task == 0)
        return placeSamples();
      sortThreadsAndObjects();
      joinLocations();
      joinContexts();
    });
    joinSamples();
    sortListing(Into, Threads);
    return std::move(PayloadBytes).take();
  }

private:
  /// One KeyTables, and the new ids of its rows.
  struct Source {
    KeyTables *Original;
    std::vector<Location> Locations;
    std::vector<SampleContext> Contexts;
    std::vector<DataAccess> Accesses;
    std::vector<uint8_t> IsUsed;
    std::vector<LocationId> NewLocations;
    std::vector<ContextId> NewContexts;
  };
  struct Share {
    SampleTable *Counts;
    size_t Keys;
    std::vector<SampleCount> Rows;
    std::vector<uint8_t> Uses;
    /// Where its rows go: from First on, in this order.
    size_t First = 0;
    std::vector<uint32_t> Places;
  };

  void findUsedLocations();
  void sortThreadsAndObjects();
  void joinLocations();
  void joinContexts();
  void placeSamples();
  void joinSamples();
  bool keepsOrder() const { return Shares.size() == 1 && !Into.HasStacks; }

  Profile &Into;
  Workers Threads;
  std::vector<Source> Sources;
  std::vector<Share> Shares;
  std::vector<ThreadId> NewThreads;
  std::vector<ObjectId> NewObjects;
  Interner<std::string> PayloadBytes;
};

void Gatherer::findUsedLocations() {
  parallelFor(Threads, Shares.size(), [&](size_t I, unsigned) {
    Share &Own = Shares[I];
    Own.Rows = Own.Counts->takeRows();
    Own.Uses.resize(Sources[Own.Keys].Locations.size());
    const auto Use = [Uses = Own.Uses.data()](LocationId Where) {
      Uses[Where.Index] = true;
    };
    Own.Counts->Store.forEachFrame(Use);
    for (const SampleCount &Sample : Own.Rows)
      Use(Sample.Where);
  });
  for (Share &Own : Shares) {
    std::vector<uint8_t> &IsUsed = Sources[Own.Keys].IsUsed;
    IsUsed.resize(Own.Uses.size());
    for (size_t Row = 0; Row < IsUsed.size(); ++Row)
      IsUsed[Row] |= Own.Uses[Row];
  }
  for (Source &From : Sources) {
    const auto Use = [&](LocationId Where) { From.IsUsed[Where.Index] = true; };
    for (const SampleContext &Context : From.Contexts)
      forEachId(Context, Use);
    for (const DataAccess &Touched : From.Accesses)
      if (Touched.Variable)
        Use(Touched.Variable);
  }
}

void Gatherer::sortThreadsAndObjects() {
  std::vector<bool> UsedThreads(Into.Threads.size());
  std::vector<bool> UsedObjects(Into.Objects.size());
  for (const Source &From : Sources) {
    for (const SampleContext &Context : From.Contexts)
      forEachId(Context,
                [&](ThreadId Task) { UsedThreads[Task.Index] = true; });
    for (size_t Row = 0; Row < From.Locations.size(); ++Row)
      if (From.IsUsed[Row])
        UsedObjects[From.Locations[Row].Object.Index] = true;
    for (const DataAccess &Touched : From.Accesses)
      if (Touched.Mapping)
        UsedObjects[Touched.Mapping.Index] = true;
  }
  for (const Symbol &Function : Into.Symbols)
    UsedObjects[Function.Object.Index] = true;
  NewThreads = keepSorted(Into.Threads, UsedThreads, [](const Thread &Task) {
    return std::tie(Task.Pid, Task.Tid, Task.Comm);
  });
  NewObjects =
      keepSorted(Into.Objects, UsedObjects, [](const MappedObject &Object) {
        return std::tie(Object.Path, Object.Id);
      });
  for (Symbol &Function : Into.Symbols)
    Function.Object = NewObjects[Function.Object.Index];
}

void Gatherer::joinLocations() {
  /// With the start of its order, which spares most looks at the location.
  struct Entry {
    uint64_t Position;
    ObjectId Object;
    uint32_t Source;
    const Location *Where;
  };
  std::vector<Entry> Order;
  for (uint32_t I = 0; I < Sources.size(); ++I) {
    Source &From = Sources[I];
    From.NewLocations.resize(From.Locations.size());
    Order.reserve(Order.size() + From.Locations.size());
    for (auto [Where, IsUsed] : llvm::zip(From.Locations, From.IsUsed))
      if (IsUsed) {
        Where.Object = NewObjects[Where.Object.Index];
        Order.push_back({Where.Position, Where.Object, I, &Where});
      }
  }
  parallelSort(Threads, Order, [](const Entry &A, const Entry &B) {
    if (A.Object != B.Object)
      return A.Object < B.Object;
    return A.Position != B.Position ? A.Position < B.Position
                                    : A.Where->identity() < B.Where->identity();
  });
  Into.Locations.clear();
  Into.Locations.reserve(Order.size());
  for (const Entry &Next : Order) {
    if (Into.Locations.empty() || Into.Locations.back() != *Next.Where)
      Into.Locations.push_back(*Next.Where);
    Source &From = Sources[Next.Source];
    From.NewLocations[Next.Where - From.Locations.data()] =
        LocationId(Into.Locations.size() - 1);
  }
  for (Source &From : Sources)
    From.Locations = std::vector<Location>();
}

void Gatherer::joinContexts() {
  Interner<SampleContext> Contexts;
  Interner<DataAccess> Accesses;
  PayloadBytes = std::move(Sources.front().Original->PayloadBytes);
  for (Source &From : Sources) {
    const auto Renumber = Overloaded{
        [&](ThreadId &Task) { Task = NewThreads[Task.Index]; },
        [&](LocationId &Where) { Where = From.NewLocations[Where.Index]; },
        [&](PayloadId &Which) {
          if (&From != &Sources.front())
            Which.Index =
                PayloadBytes(From.Original->PayloadBytes[Which.Index]);
        },
        [&](AccessId &Which) {
          DataAccess Touched = From.Accesses[Which.Index];
          if (Touched.Mapping)
            Touched.Mapping = NewObjects[Touched.Mapping.Index];
          if (Touched.Variable)
            Touched.Variable = From.NewLocations[Touched.Variable.Index];
          Which.Index = Accesses(Touched);
        }};
    for (SampleContext &Context : From.Contexts) {
      forEachId(Context, Renumber);
      From.NewContexts.emplace_back(Contexts(Context));
    }
  }
  Into.Contexts = {std::move(Contexts).take()};
  Into.Accesses = {std::move(Accesses).take()};
}

/// Puts the rows of a stack together, so that views read each stack once.
void Gatherer::placeSamples() {
  if (keepsOrder())
    return;
  size_t Count = 0;
  for (Share &Own : Shares) {
    Own.First = std::exchange(Count, Count + Own.Rows.size());
    Own.Places = Own.Counts->takePlaces(Own.Rows.size());
  }
  Into.Samples.resize(Count);
}

void Gatherer::joinSamples() {
  parallelFor(Threads, Shares.size(), [&](size_t I, unsigned) {
    Share &Own = Shares[I];
    const Source &From = Sources[Own.Keys];
    const auto Renumber = [New = From.NewLocations.data()](LocationId &Where) {
      Where = New[Where.Index];
    };
    Own.Counts->Store.forEachFrame(Renumber);
    for (size_t Row = 0; Row < Own.Rows.size(); ++Row) {
      SampleCount &Sample = Own.Rows[Row];
      Sample.Context = From.NewContexts[Sample.Context.Index];
      Renumber(Sample.Where);
      if (!keepsOrder())
        Into.Samples[Own.First + Own.Places[Row]] = Sample;
    }
    if (keepsOrder())
      Into.Samples = std::move(Own.Rows);
    else
      for (ListedSample &Sample : Own.Counts->Listing)
        Sample.Row = Own.First + Own.Places[Sample.Row];
  });
  for (const Share &Own : Shares) {
    appendAll(Into.Listing, std::move(Own.Counts->Listing));
    Into.Stacks.adopt(Own.Counts->Store);
  }
}

} // namespace

std::vector<std::string> gather(std::span<const CountTables> Shares,
                                Profile &Into, Workers Threads) {
  return Gatherer(Shares, Into, Threads).run();
}

} // namespace llperf
