#include "Testing.h"

#include "Ingest/AddressSpaces.h"

#include <array>
#include <random>
#include <vector>

using namespace llperf;

TEST_CASE("Every state of an address space keeps its own mappings") {
  constexpr uint64_t Size = 64;
  using Model = std::array<ObjectId, Size>;
  // The second base puts mappings against the top of memory.
  uint64_t Base = GENERATE(uint64_t(0), -Size);
  std::mt19937_64 Random(7);

  AddressSpaces Spaces;
  std::vector<std::pair<AddressSpaces::State, Model>> States(1);
  for (size_t Step = 0; Step < 2000; ++Step) {
    // Mostly go on from the newest state, and sometimes fork an old one.
    auto [State, Expected] =
        Random() % 8 ? States.back() : States[Random() % States.size()];
    uint64_t First = Random() % Size;
    uint64_t Last = std::min(Size - 1, First + Random() % 12);
    State = Spaces.map(State, {RuntimeAddress(Base + First),
                               RuntimeAddress(Base + Last), 0, ObjectId(Step)});
    for (uint64_t At = First; At <= Last; ++At)
      Expected[At] = ObjectId(Step);
    States.emplace_back(State, Expected);
  }

  for (const auto &[State, Expected] : States) {
    Model Found;
    for (uint64_t At = 0; At < Size; ++At)
      if (const Mapping *Piece = Spaces.find(State, RuntimeAddress(Base + At)))
        Found[At] = Piece->Object;
    REQUIRE(Found == Expected);
  }
}
