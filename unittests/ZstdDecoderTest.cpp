#include "Testing.h"

#include "Profile/ZstdText.h"
#include "Support/ZstdDecoder.h"

using namespace llperf;

TEST_CASE("zstd frames are decoded in a row, wherever the input is cut") {
  const std::string Packed = compressWithZstd("one ") + compressWithZstd("two");
  for (size_t Cut = 1; Cut < Packed.size(); ++Cut) {
    std::string Text(8, '?');
    std::span<char> Room = Text;
    std::string_view First(Packed.data(), Cut), Second = Packed;
    Second.remove_prefix(Cut);
    ZstdDecoder Decoder;
    Decoder.decode(First, Room);
    REQUIRE(First.empty());
    REQUIRE(Decoder.decode(Second, Room) == InflateStatus::Ended);
    REQUIRE(Text == "one two?");
  }
}

TEST_CASE("zstd gives what precedes damage, and nothing after it") {
  const std::string Sound = compressWithZstd("one");
  const std::string Packed = Sound + "not a frame";
  std::string Text(6, '?');
  std::span<char> Room = Text;
  ZstdDecoder Decoder;
  for (std::string_view Input : std::array<std::string_view, 2>{Packed, Sound})
    CHECK(Decoder.decode(Input, Room) == InflateStatus::Damaged);
  CHECK(Text == "one???");
}
