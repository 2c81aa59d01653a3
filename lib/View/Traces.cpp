#include "View/Traces.h"

#include "Profile/StackCounter.h"
#include "Support/ParallelSort.h"

namespace llperf {

TraceSet
collectTraces(Workers Threads, size_t Size,
              llvm::function_ref<void(size_t, size_t, TraceCounter &)> Count) {
  Threads = Threads.atMost(Size / RowsWorthAThread);
  std::vector<TraceSet> Parts(Threads.count());
  parallelRanges(Threads, Size, [&](unsigned Part, size_t First, size_t End) {
    TraceCounter Counter;
    Count(First, End, Counter);
    Parts[Part].Traces = Counter.takeRows();
    Parts[Part].Paths = std::move(Counter.Store);
  });
  TraceSet All;
  for (TraceSet &Part : Parts) {
    appendAll(All.Traces, std::move(Part.Traces));
    All.Paths.adopt(Part.Paths);
  }
  return All;
}

namespace {

/// Paths share long beginnings and lie far apart in memory, so a sort that
/// compares pairs would read each some twenty times. This is a quicksort that
/// splits a range many ways at once: by how far each path agrees with the
/// pivot, and by the frame with which it then turns off. Only paths that agree
/// in both meet again.
struct PathEntry {
  uint64_t Key;
  Stack<ClassId> Path;
  uint32_t Trace;
  /// Whether it has the path of the one before, once they are sorted.
  bool Repeats = false;
};

/// Entries whose first Depth frames are the same.
struct PathRange {
  std::span<PathEntry> Entries;
  size_t Depth;
};

void split(PathRange Range, std::vector<PathRange> &Unsorted) {
  constexpr uint64_t AsPivot = uint64_t(1) << 63;
  constexpr size_t FetchedAhead = 12;
  const auto [Entries, Depth] = Range;
  const auto Pivot = Entries[Entries.size() / 2].Path.frames().subspan(Depth);
  for (size_t I = 0; I < Entries.size(); ++I) {
    Entries[std::min(I + FetchedAhead, Entries.size() - 1)].Path.prefetch();
    const auto Rest = Entries[I].Path.frames().subspan(Depth);
    const auto [Own, Other] = std::ranges::mismatch(Rest, Pivot);
    const uint64_t Shared = Own - Rest.begin();
    // Zero for the end of a path, which sorts first.
    const uint32_t Next = Own == Rest.end() ? 0 : Own->Index + 1;
    const uint32_t PivotsNext = Other == Pivot.end() ? 0 : Other->Index + 1;
    Entries[I].Key = Next == PivotsNext
                         ? AsPivot
                         : (Next < PivotsNext ? Shared : ~Shared) << 32 | Next;
  }
  std::ranges::sort(Entries, {}, &PathEntry::Key);
  for (auto First = Entries.begin(), End = First; First != Entries.end();
       First = End) {
    const uint64_t Key = First->Key;
    const bool AreEqual = uint32_t(Key) == 0;
    while (++End != Entries.end() && End->Key == Key)
      End->Repeats = AreEqual;
    if (!AreEqual && End - First > 1)
      Unsorted.push_back(
          {{First, End}, Depth + ((Key < AsPivot ? Key : ~Key) >> 32) + 1});
  }
}

void sortPaths(std::span<PathEntry> Entries, Workers Threads) {
  const size_t Large =
      std::max(Entries.size() / 4 / Threads.count(), RowsWorthAThread);
  // Each round leaves the large ranges to the next, so that threads share them.
  for (std::vector<PathRange> Round{{Entries, 0}}; !Round.empty();) {
    std::vector<std::vector<PathRange>> Left(Threads.count());
    parallelFor(Threads, Round.size(), [&](size_t Task, unsigned Worker) {
      const bool IsLarge = Round[Task].Entries.size() > Large;
      for (std::vector Own{Round[Task]}; !Own.empty();) {
        const PathRange Next = Own.back();
        Own.pop_back();
        split(Next, IsLarge ? Left[Worker] : Own);
      }
    });
    Round.clear();
    for (std::vector<PathRange> &More : Left)
      appendAll(Round, std::move(More));
    std::ranges::sort(Round, std::greater(), [](const PathRange &Range) {
      return Range.Entries.size();
    });
  }
}

} // namespace

void sortTraces(TraceSet &Set, Workers Threads) {
  std::vector<PathEntry> Entries;
  Entries.reserve(Set.Traces.size());
  for (const Trace &Next : Set.Traces)
    Entries.push_back({0, Next.Path, uint32_t(Entries.size())});
  if (!Entries.empty())
    sortPaths(Entries, Threads);

  std::vector<Trace> Sorted;
  Sorted.reserve(Entries.size());
  for (auto First = Entries.begin(), End = First; First != Entries.end();
       First = End) {
    End = std::find_if(First + 1, Entries.end(),
                       std::not_fn(&PathEntry::Repeats));
    std::ranges::sort(First, End, {}, [&](const PathEntry &Entry) {
      return Set.Traces[Entry.Trace].Group;
    });
    for (auto Entry = First; Entry != End; ++Entry) {
      prefetch(
          &Set.Traces[Entry[std::min<ptrdiff_t>(Entries.end() - Entry - 1, 16)]
                          .Trace]);
      const Trace &Next = Set.Traces[Entry->Trace];
      if (Entry != First && Sorted.back().Group == Next.Group)
        Sorted.back().Cost += Next.Cost;
      else
        Sorted.push_back(Next);
    }
  }
  Set.Traces = std::move(Sorted);
}

} // namespace llperf
