#include "Profile/Normalize.h"

#include <algorithm>

namespace llperf {
namespace {

/// Keeps the used rows, ordered by Less, and returns their new ids. Rank gives
/// a pair of numbers in that same order, and spares most looks at the rows.
template <typename T, typename Compare, typename Ranker>
std::vector<Id<T>> keepSorted(Table<T> &Rows, const std::vector<bool> &Used,
                              Compare Less, Ranker Rank) {
  struct Entry {
    uint64_t Minor;
    uint32_t Major, Row;
  };
  std::vector<Entry> Order;
  Order.reserve(Rows.size());
  for (uint32_t Row = 0; Row < Rows.size(); ++Row)
    if (auto [Major, Minor] = Rank(Rows[Row]); Used[Row])
      Order.push_back({Minor, Major, Row});
  std::stable_sort(Order.begin(), Order.end(),
                   [&](const Entry &A, const Entry &B) {
                     if (A.Major != B.Major)
                       return A.Major < B.Major;
                     return A.Minor != B.Minor ? A.Minor < B.Minor
                                               : Less(Rows[A.Row], Rows[B.Row]);
                   });
  std::vector<Id<T>> NewIds(Rows.size());
  Table<T> Kept;
  Kept.reserve(Order.size());
  for (const Entry &Next : Order)
    NewIds[Next.Row] = Kept.add(std::move(Rows[Next.Row]));
  Rows = std::move(Kept);
  return NewIds;
}

constexpr auto Unranked = [](const auto &) { return std::pair(0U, 0U); };

/// Threads leave long sorted runs, which merge much faster than they sort.
void sortListing(Profile &Counted) {
  auto Earlier = [&](const ListedSample &A, const ListedSample &B) {
    if (A.Time != B.Time || A.Number != B.Number)
      return std::tie(A.Time, A.Number) < std::tie(B.Time, B.Number);
    return Counted.Samples[A.Row].Key.Event < Counted.Samples[B.Row].Key.Event;
  };
  using Position = std::vector<ListedSample>::iterator;
  std::vector<Position> Runs = {Counted.Listing.begin()};
  while (Runs.back() != Counted.Listing.end())
    Runs.push_back(
        std::is_sorted_until(Runs.back(), Counted.Listing.end(), Earlier));
  size_t Last = Runs.size() - 1;
  for (size_t Width = 1; Width < Last; Width *= 2)
    for (size_t First = 0; First + Width < Last; First += 2 * Width)
      std::inplace_merge(Runs[First], Runs[First + Width],
                         Runs[std::min(First + 2 * Width, Last)], Earlier);
}

} // namespace

void normalize(Profile &Counted) {
  std::vector<bool> UsedLocations(Counted.Locations.size());
  std::vector<bool> UsedThreads(Counted.Threads.size());
  for (const StackNode &Node : Counted.Stacks)
    UsedLocations[Node.Where.Index] = true;
  for (const auto &[Key, Cost] : Counted.Samples) {
    UsedThreads[Key.Thread.Index] = true;
    UsedLocations[Key.Where.Index] = true;
    if (Key.BranchFrom)
      UsedLocations[Key.BranchFrom.Index] = true;
  }
  std::vector<bool> UsedObjects(Counted.Objects.size());
  for (const DataAccess &Touched : Counted.Accesses) {
    if (Touched.Mapping)
      UsedObjects[Touched.Mapping.Index] = true;
    if (Touched.Variable)
      UsedLocations[Touched.Variable.Index] = true;
  }
  for (const Symbol &Function : Counted.Symbols)
    UsedObjects[Function.Object.Index] = true;
  for (size_t Row = 0; Row < Counted.Locations.size(); ++Row)
    if (UsedLocations[Row])
      UsedObjects[Counted.Locations[Row].Object.Index] = true;

  auto NewObjects = keepSorted(
      Counted.Objects, UsedObjects,
      [](auto &A, auto &B) {
        return std::tie(A.Path, A.Id) < std::tie(B.Path, B.Id);
      },
      Unranked);
  for (Location &Where : Counted.Locations)
    Where.Object = NewObjects[Where.Object.Index];
  for (Symbol &Function : Counted.Symbols)
    Function.Object = NewObjects[Function.Object.Index];
  auto NewLocations = keepSorted(
      Counted.Locations, UsedLocations,
      [](auto &A, auto &B) { return A.identity() < B.identity(); },
      [](auto &Where) {
        return std::pair(Where.Object.Index, Where.Position);
      });
  auto NewThreads = keepSorted(
      Counted.Threads, UsedThreads,
      [](auto &A, auto &B) {
        return std::tie(A.Pid, A.Tid, A.Comm) < std::tie(B.Pid, B.Tid, B.Comm);
      },
      Unranked);

  for (StackNode &Node : Counted.Stacks)
    Node.Where = NewLocations[Node.Where.Index];
  for (DataAccess &Touched : Counted.Accesses) {
    Touched.Mapping = renumbered(Touched.Mapping, NewObjects);
    Touched.Variable = renumbered(Touched.Variable, NewLocations);
  }
  for (auto &[Key, Cost] : Counted.Samples) {
    Key.Thread = NewThreads[Key.Thread.Index];
    Key.Where = NewLocations[Key.Where.Index];
    Key.BranchFrom = renumbered(Key.BranchFrom, NewLocations);
  }
  sortListing(Counted);
}

} // namespace llperf
