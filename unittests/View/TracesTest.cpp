#include "Testing.h"

#include "View/Totals.h"

#include <map>
#include <random>
#include <set>

using namespace llperf;

namespace {

using Frames = std::vector<uint32_t>;

/// Enough for several threads, with long shared beginnings and recursion.
struct RandomTraces {
  static constexpr uint32_t Classes = 6;

  struct Plain {
    uint32_t Group, Own;
    Frames Path;
    uint64_t Period;
  };

  explicit RandomTraces(unsigned Seed) {
    std::mt19937 Chance(Seed);
    Frames Path;
    while (All.size() < 3 * RowsWorthAThread) {
      Path.resize(Path.size() - Chance() % (Path.size() + 1) / 2);
      if (Chance() % 50 == 0)
        Path.clear();
      for (unsigned More = Chance() % 4; More > 0; --More)
        Path.push_back(Chance() % Classes);
      const uint32_t Own = Chance() % 8 == 0 ? NoIndex : Chance() % Classes;
      All.push_back({Chance() % 20 == 0, Own, Path, 1 + Chance() % 100});
    }
  }

  TraceSet count(Workers Threads) const {
    return collectTraces(
        Threads, All.size(), [&](size_t First, size_t End, TraceSet &Into) {
          for (const Plain &Next : std::span(All).subspan(First, End - First))
            Into.Traces.push_back({GroupId(Next.Group),
                                   ClassId(Next.Own),
                                   Into.Paths.add(std::vector<ClassId>(
                                       Next.Path.begin(), Next.Path.end())),
                                   {1, Next.Period}});
        });
  }

  std::vector<Plain> All;
};

} // namespace

TEST_CASE("Sorted traces are in order, each once, with all their cost") {
  const RandomTraces Input(GENERATE(1U, 2U));
  ThreadPool Pool;
  const Workers Threads(Pool, GENERATE(1U, 3U));
  using Entry = std::pair<std::pair<Frames, uint32_t>, uint64_t>;
  std::map<Entry::first_type, uint64_t> Expected;
  for (const auto &Next : Input.All)
    Expected[{Next.Path, Next.Group}] += Next.Period;

  TraceSet Set = Input.count(Threads);
  sortTraces(Set, Threads);
  std::vector<Entry> Found;
  for (const Trace &Next : Set.Traces) {
    Found.push_back({{{}, Next.Group.Index}, Next.Cost.Period});
    for (const ClassId Frame : Next.Path)
      Found.back().first.first.push_back(Frame.Index);
  }
  CHECK(Found == std::vector<Entry>(Expected.begin(), Expected.end()));
}

TEST_CASE("A trace is charged once to each account that it names") {
  const RandomTraces Input(GENERATE(1U, 2U));
  ThreadPool Pool;
  const Workers Threads(Pool, GENERATE(1U, 3U));
  const Accounts OfOwnCode{{0}, {1}, {1, 2}, {}, {3}, {4}};
  const Accounts OfFrames{{0}, {}, {1, 2}, {2}, {}, {}};
  // Self, in the path, and either.
  std::map<std::pair<uint32_t, uint32_t>, std::array<uint64_t, 3>> Expected,
      Found;
  std::vector<uint64_t> Charged(2);
  for (const auto &[Group, Own, Path, Period] : Input.All) {
    std::array<std::set<uint32_t>, 3> Named;
    if (Own != NoIndex)
      Named[0].insert(OfOwnCode[Own].begin(), OfOwnCode[Own].end());
    for (const uint32_t Frame : Path)
      Named[1].insert(OfFrames[Frame].begin(), OfFrames[Frame].end());
    Named[2] = Named[0];
    Named[2].insert(Named[1].begin(), Named[1].end());
    for (size_t Kind = 0; Kind < Named.size(); ++Kind)
      for (const uint32_t Account : Named[Kind])
        Expected[{Group, Account}][Kind] += Period;
    Charged[Group] += Named[2].empty() ? 0 : Period;
  }

  const Totals Sums = addUp(Input.count(Threads), OfOwnCode, OfFrames, Threads);
  for (const AccountCost &Row : Sums.Rows)
    Found[{Row.Group.Index, Row.Account}] = {Row.Self.Period, Row.InPath.Period,
                                             Row.Total.Period};
  CHECK(Found == Expected);
  CHECK(Sums.Rows.size() == Expected.size());
  CHECK(std::vector{Sums.Charged.at(0).Period, Sums.Charged.at(1).Period} ==
        Charged);
}
