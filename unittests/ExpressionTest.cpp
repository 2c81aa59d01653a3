#include "Testing.h"

#include "Unwind/Expression.h"

#include <array>
#include <random>

using namespace llperf;
using namespace std::string_view_literals;

static std::optional<uint64_t> evaluate(std::string_view Expression,
                                        uint64_t Rip = 0, uint8_t Word = 8) {
  static constexpr std::array<uint8_t, 8> Memory = {1, 2, 3, 4, 5, 6, 7, 8};
  RegisterFile Registers;
  Registers.set(7, 0x7000);
  Registers.set(16, Rip);
  StackCopy Stack(0x7000, Memory, Memory.size());
  return evaluateExpression(Expression, std::nullopt, Word, Registers, Stack,
                            nullptr);
}

TEST_CASE("GNU ld's rule for PLT stubs adds a word after the push") {
  // rsp + 8 + (((rip & 15) >= 11) << 3)
  auto Rule = "\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"sv;
  for (uint64_t Offset = 0; Offset < 16; ++Offset)
    CHECK(evaluate(Rule, 0x1020 + Offset) == (Offset < 11 ? 0x7008 : 0x7010));
}

TEST_CASE("Expressions compute in the machine's word") {
  CHECK(evaluate("\x77\x00\x06"sv) == 0x0807060504030201);
  CHECK(evaluate("\x77\x00\x06"sv, 0, 4) == 0x04030201);
  CHECK(evaluate("\x77\x01\x94\x02"sv) == 0x0302);
  CHECK(evaluate("\x30\x31\x1c"sv, 0, 4) == 0xffffffff);   // 0 - 1
  CHECK(evaluate("\x30\x31\x1c\x30\x2d"sv, 0, 4) == 1);    // 0 - 1 < 0
  CHECK(evaluate("\x31\x32\x33\x17\x1c"sv) == UINT64_MAX); // rot, then 1 - 2
  CHECK(evaluate("\x35\x31\x28\x01\x00\x39"sv) == 5);      // jump over the 9
}

TEST_CASE("An expression that cannot be evaluated gives nothing") {
  CHECK(!evaluate("\x70\x00"sv));         // a register that was not captured
  CHECK(!evaluate("\x77\x01\x06"sv));     // past the copy
  CHECK(!evaluate("\x31\x30\x1b"sv));     // 1 / 0
  CHECK(!evaluate("\x31\x2f\xfd\xff"sv)); // an endless loop
  CHECK(!evaluate("\x22"sv));             // nothing to add

  std::mt19937 Random(3);
  for (int Round = 0; Round < 20000; ++Round) {
    std::string Junk(1 + Random() % 12, '\0');
    for (char &Byte : Junk)
      Byte = static_cast<char>(Random() % 0x98);
    if (auto Value = evaluate(Junk, 0, 4))
      REQUIRE(*Value <= UINT32_MAX);
  }
}
