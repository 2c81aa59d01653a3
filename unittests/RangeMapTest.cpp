#include "Dwarf/RangeMap.h"

#include "Testing.h"

#include <algorithm>
#include <random>

using llperf::dwarf::RangeMap;

TEST_CASE("RangeMap gives each address the lowest value that covers it") {
  constexpr uint64_t Space = 64;
  std::mt19937 Random(GENERATE(range(0U, 100U)));
  std::vector<RangeMap::Range> Ranges(Random() % 12);
  for (size_t I = 0; I < Ranges.size(); ++I) {
    uint64_t Low = Random() % Space;
    Ranges[I] = {Low, Low + 1 + Random() % 16, I};
  }
  std::shuffle(Ranges.begin(), Ranges.end(), Random);
  std::vector<RangeMap::Range> Hidden;
  RangeMap Map(Ranges, &Hidden);

  std::vector<bool> Lost(Ranges.size()), Reported(Ranges.size());
  for (uint64_t Address = 0; Address < 2 * Space; ++Address) {
    std::vector<uint64_t> Covering;
    for (const RangeMap::Range &Each : Ranges)
      if (Each.Low <= Address && Address < Each.High)
        Covering.push_back(Each.Value);
    const RangeMap::Range *Found = Map.find(Address);
    REQUIRE((Found == nullptr) == Covering.empty());
    if (!Found)
      continue;
    REQUIRE(Found->Value ==
            *std::min_element(Covering.begin(), Covering.end()));
    for (uint64_t Value : Covering)
      Lost[Value] = Lost[Value] || Value != Found->Value;
  }
  for (const RangeMap::Range &Each : Hidden)
    Reported[Each.Value] = true;
  CHECK(Reported == Lost);
}
