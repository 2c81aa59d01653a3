#include "Testing.h"

#include "Tracepoints/FieldLayout.h"
#include "Tracepoints/Isolation.h"

#include <cstdlib>
#include <random>

using namespace llperf;

TEST_CASE("A payload cut down to some fields keeps those, and no others") {
  using enum FieldLayout::Extent;
  std::mt19937 Chance(GENERATE(range(0U, 200U)));
  const ByteOrder Order{.Swapped = Chance() % 2 == 0};
  constexpr uint16_t Slots = 6, SlotSize = 4;

  // Each slot is a number, or the place of a string.
  std::vector<FieldLayout> Kept;
  std::vector<std::string> Values;
  std::string Payload(size_t(Slots) * SlotSize, '\0'), Other = Payload;
  for (uint16_t Offset = 0; Offset < Slots * SlotSize; Offset += SlotSize) {
    const FieldLayout Field{.Offset = Offset,
                            .Size = SlotSize,
                            .Reach = Chance() % 2 == 0 ? Fixed : Dynamic,
                            .Order = Order};
    const auto RandomValue = [&] {
      std::string Value(Field.Reach == Fixed ? SlotSize : Chance() % 9, '\0');
      for (char &Byte : Value)
        Byte = static_cast<char>(Chance());
      return Value;
    };
    const bool IsKept = Chance() % 2 == 0;
    const std::string Value = RandomValue();
    for (const auto &[Into, Bytes] :
         {std::pair(&Payload, Value),
          std::pair(&Other, IsKept ? Value : RandomValue())}) {
      if (Field.Reach == Fixed) {
        Into->replace(Offset, SlotSize, Bytes);
        continue;
      }
      Order.store(reinterpret_cast<uint8_t *>(&(*Into)[Offset]),
                  static_cast<uint32_t>(Bytes.size() << 16 | Into->size()));
      *Into += Bytes;
    }
    if (IsKept) {
      Kept.push_back(Field);
      Values.push_back(Value);
    }
  }

  std::string Cut, OtherCut;
  REQUIRE(appendOnly(Kept, Payload, Cut));
  REQUIRE(appendOnly(Kept, Other, OtherCut));
  CHECK(Cut == OtherCut);
  for (size_t I = 0; I < Kept.size(); ++I)
    CHECK(std::string(Kept[I].bytesIn(Cut).value_or("missing")) == Values[I]);
  if (!Cut.empty())
    CHECK_FALSE(appendOnly(Kept, Cut.substr(0, Cut.size() - 1), OtherCut));
}

TEST_CASE("A crash costs its whole group, however the jobs are shared") {
  const unsigned Processes = GENERATE(1, 3);
  constexpr size_t Jobs = 9000, GroupSize = 2500, Crashing = 3500;
  std::vector<uint32_t> Groups(Jobs);
  for (size_t Job = 0; Job < Jobs; ++Job)
    Groups[Job] = Job / GroupSize;
  // Together they are more than one child has room for.
  const auto ResultOf = [](size_t Job) {
    return std::to_string(Job) + std::string(8000, '.');
  };
  ThreadPool Pool;
  const auto Results = runIsolated(Groups, {Pool, Processes}, [&](size_t Job) {
    if (Job == Crashing)
      std::abort();
    return ResultOf(Job);
  });
  size_t Wrong = 0;
  for (size_t Job = 0; Job < Jobs; ++Job)
    Wrong += Results[Job].value_or("lost") !=
             (Groups[Job] == Groups[Crashing] ? "lost" : ResultOf(Job));
  CHECK(Wrong == 0);
}
