// A stable merge sort on several threads, and joining their results.
#pragma once

#include "Support/Parallel.h"

#include <utility>
#include <vector>

namespace llperf {

/// Merges the sorted runs that lie between neighbours in Bounds.
template <typename Iterator, typename Compare>
void mergeRuns(Workers Threads, const std::vector<Iterator> &Bounds,
               Compare Less) {
  const size_t Runs = Bounds.size() - 1;
  for (size_t Width = 1; Width < Runs; Width *= 2)
    parallelFor(
        Threads, (Runs + Width - 1) / (2 * Width), [&](size_t Pair, unsigned) {
          const size_t First = 2 * Width * Pair;
          std::inplace_merge(Bounds[First], Bounds[First + Width],
                             Bounds[std::min(First + 2 * Width, Runs)], Less);
        });
}

template <typename T, typename Compare>
void parallelSort(Workers Threads, std::vector<T> &Items, Compare Less) {
  constexpr size_t WorthAThread = 4096;
  Threads = Threads.atMost(Items.size() / WorthAThread);
  std::vector Bounds(Threads.count() + 1, Items.end());
  parallelRanges(Threads, Items.size(),
                 [&](unsigned Part, size_t First, size_t End) {
                   Bounds[Part] = Items.begin() + First;
                   std::stable_sort(Bounds[Part], Items.begin() + End, Less);
                 });
  mergeRuns(Threads, Bounds, Less);
}

/// Frees More as it goes, and copies nothing into an empty vector.
template <typename T> void appendAll(std::vector<T> &All, std::vector<T> More) {
  if (All.empty())
    All = std::move(More);
  else
    All.insert(All.end(), More.begin(), More.end());
}

} // namespace llperf
