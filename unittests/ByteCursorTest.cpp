#include "Testing.h"

#include "Support/ByteCursor.h"

using namespace llperf;
using namespace std::string_view_literals;

TEST_CASE("A cursor reads numbers in either byte order") {
  constexpr auto Data = "\x01\x02\x03\x04\x05\xff\xfe\x00\x00\x00"sv;
  ByteCursor Little(Data, true), Big(Data, false);
  CHECK(Little.u16() == 0x0201);
  CHECK(Big.u16() == 0x0102);
  CHECK(Little.word(3) == 0x050403);
  CHECK(Big.word(3) == 0x030405);
  CHECK(Little.read<int16_t>() == -257);
  CHECK(Big.read<int16_t>() == -2);
}

TEST_CASE("A cursor reads LEB128 and strings") {
  ByteCursor In("\xb9\x64\xff\x7e"
                "ab\0\x04\0\0\0cd\0\0ef"sv,
                true);
  CHECK(In.uleb() == 12857);
  CHECK(static_cast<int64_t>(In.sleb()) == -129);
  CHECK(std::string(In.cString()) == "ab");
  CHECK(std::string(In.countedString()) == "cd");
  CHECK(std::string(In.finalString()) == "ef");
  CHECK(In.ok());
}

TEST_CASE("A cursor gives only zeros once a read passes the end") {
  ByteCursor Short("\x01\x02\x03"sv, true);
  CHECK(Short.u32() == 0);
  CHECK(Short.u8() == 0);
  CHECK(Short.take(1).empty());
  CHECK(!Short.ok());

  // The size in bytes of this count wraps round to 8.
  ByteCursor Wrapping("12345678"sv, true);
  CHECK(Wrapping.words((1ULL << 61) + 1).Count == 0);
  CHECK(!Wrapping.ok());
}
