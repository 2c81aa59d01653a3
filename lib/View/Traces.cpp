// Paths share long beginnings and lie far apart in memory, so a plain sort
// would wait for each some twenty times. This is a sample sort: one pass deals
// the traces into buckets between chosen paths, and each bucket is small enough
// to be sorted in the processor's cache.
#include "View/Traces.h"

#include "Support/ParallelSort.h"

namespace llperf {

TraceSet
collectTraces(Workers Threads, size_t Size,
              llvm::function_ref<void(size_t, size_t, TraceSet &)> Collect) {
  Threads = Threads.atMost(Size / RowsWorthAThread);
  std::vector<TraceSet> Parts(Threads.count());
  parallelRanges(Threads, Size, [&](unsigned Part, size_t First, size_t End) {
    TraceSet Own;
    // Room that is never touched is free, and the first part takes the others.
    Own.Traces.reserve(Part == 0 ? Size : End - First);
    Collect(First, End, Own);
    Parts[Part] = std::move(Own);
  });
  TraceSet All;
  for (TraceSet &Part : Parts) {
    appendAll(All.Traces, std::move(Part.Traces));
    All.Paths.adopt(Part.Paths);
  }
  return All;
}

/// Their first Same frames are known to be equal. Gives how many are, and which
/// path comes first.
static std::pair<size_t, std::strong_ordering>
compare(std::span<const ClassId> A, std::span<const ClassId> B, size_t Same) {
  for (const size_t Most = std::min(A.size(), B.size()); Same < Most; ++Same)
    if (A[Same] != B[Same])
      return {Same, A[Same] <=> B[Same]};
  return {Same, A.size() <=> B.size()};
}

std::vector<std::span<Trace>> dealTraces(TraceSet &Set, Workers Threads) {
  constexpr size_t InBucket = 512;
  const std::vector<Trace> Given = std::exchange(Set.Traces, {});
  StackStore<ClassId> Close;
  std::vector<std::span<const ClassId>> Bounds;
  for (size_t I = InBucket; I < Given.size(); I += InBucket)
    Bounds.push_back(
        Close.add(Given[I - absl::Hash<size_t>()(I) % InBucket].Path.frames())
            .frames());
  std::ranges::sort(Bounds, std::ranges::lexicographical_compare);

  std::vector<uint32_t> BucketOf(Given.size());
  const auto Find = [&](std::span<const ClassId> Path) {
    // The path shares with all bounds in between what it shares with both ends.
    size_t Low = 0, High = Bounds.size(), WithLow = 0, WithHigh = 0;
    while (Low < High) {
      const size_t Middle = (Low + High) / 2;
      const auto [Same, Order] =
          compare(Path, Bounds[Middle], std::min(WithLow, WithHigh));
      if (Order < 0)
        High = Middle, WithHigh = Same;
      else
        Low = Middle + 1, WithLow = Same;
    }
    return Low;
  };
  const size_t Blocks = Bounds.size() + 1;
  parallelFor(Threads, Blocks + 1, [&](size_t Task, unsigned) {
    if (Task == 0)
      return Set.Traces.resize(Given.size());
    for (size_t I = (Task - 1) * InBucket;
         I < std::min(Task * InBucket, Given.size()); ++I)
      BucketOf[I] = Find(Given[I].Path.frames());
  });

  std::vector<size_t> Sizes(Blocks);
  for (const uint32_t Bucket : BucketOf)
    ++Sizes[Bucket];
  std::vector<std::span<Trace>> Buckets;
  std::vector<Trace *> Next;
  for (Trace *Free = Set.Traces.data(); const size_t Size : Sizes) {
    Next.push_back(Free);
    Buckets.emplace_back(std::exchange(Free, Free + Size), Size);
  }
  for (size_t I = 0; I < Given.size(); ++I)
    *Next[BucketOf[I]]++ = Given[I];
  return Buckets;
}

/// A quicksort that splits a range many ways at once: by how far each path
/// agrees with the pivot, and by the frame with which it then turns off. Only
/// paths that agree in both meet again, and they go on from there.
std::span<Trace> sortBucket(std::span<Trace> Bucket) {
  constexpr uint64_t AsPivot = uint64_t(1) << 63;
  const std::vector<Trace> Given(Bucket.begin(), Bucket.end());
  using Entry = std::pair<uint64_t, const Trace *>;
  std::vector<Entry> Entries;
  for (const Trace &Next : Given) {
    Next.Path.prefetch();
    Entries.emplace_back(0, &Next);
  }
  /// Paths whose first Same frames are equal, or all of them.
  struct Range {
    std::span<Entry> Entries;
    std::optional<size_t> Same;
  };
  size_t Kept = 0;
  for (std::vector<Range> Left{{Entries, 0}}; !Left.empty();) {
    const auto [Part, Same] = Left.back();
    Left.pop_back();
    if (!Same || Part.size() < 2) {
      std::ranges::sort(Part, {}, [](Entry &Of) { return Of.second->Group; });
      for (const size_t First = Kept; const auto &[Key, Next] : Part)
        if (Kept != First && Next->Group == Bucket[Kept - 1].Group)
          Bucket[Kept - 1].Cost += Next->Cost;
        else
          Bucket[Kept++] = *Next;
      continue;
    }
    const auto Pivot = Part[Part.size() / 2].second->Path.frames();
    for (auto &[Key, Next] : Part) {
      const auto Path = Next->Path.frames();
      const auto [Shared, Order] = compare(Path, Pivot, *Same);
      // Zero for the end of a path, which sorts first.
      const uint32_t Turn = Shared == Path.size() ? 0 : Path[Shared].Index + 1;
      Key = Order == 0 ? AsPivot : (Order < 0 ? Shared : ~Shared) << 32 | Turn;
    }
    std::ranges::sort(Part, {}, &Entry::first);
    for (auto End = Part.end(), First = End; End != Part.begin(); End = First) {
      const uint64_t Key = End[-1].first;
      while (First != Part.begin() && First[-1].first == Key)
        --First;
      Left.push_back({{First, End}});
      if (uint32_t(Key) != 0)
        Left.back().Same = ((Key < AsPivot ? Key : ~Key) >> 32) + 1;
    }
  }
  return Bucket.first(Kept);
}

void sortTraces(TraceSet &Set, Workers Threads) {
  std::vector<std::span<Trace>> Buckets = dealTraces(Set, Threads);
  parallelFor(Threads, Buckets.size(),
              [&](size_t I, unsigned) { Buckets[I] = sortBucket(Buckets[I]); });
  size_t Kept = 0;
  for (const std::span<Trace> Bucket : Buckets)
    for (const Trace &Next : Bucket)
      Set.Traces[Kept++] = Next;
  Set.Traces.resize(Kept);
}

} // namespace llperf
