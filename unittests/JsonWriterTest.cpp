#include "Testing.h"

#include "Support/JsonWriter.h"

#include <limits>

using namespace llperf;

static std::string nested(JsonLayout Layout) {
  std::string Text;
  JsonWriter Json(Text, Layout);
  Json.object([&] {
    Json.member("a", 1).key("b").array(std::array{2, 3});
    Json.key("c").beginArray().endArray();
  });
  return Text;
}

TEST_CASE("JSON has the layout asked for") {
  CHECK(nested(JsonLayout::Compact) == R"({"a":1,"b":[2,3],"c":[]})");
  CHECK(nested(JsonLayout::Spaced) == R"({"a": 1, "b": [2, 3], "c": []})");
  CHECK(nested(JsonLayout::Pretty) ==
        "{\n  \"a\": 1,\n  \"b\": [\n    2,\n    3\n  ],\n  \"c\": []\n}");
}

TEST_CASE("JSON values keep their type and all their digits") {
  std::string Text;
  JsonWriter Json(Text);
  Json.beginArray().value(UINT64_MAX).value(INT64_MIN).value(uint8_t(65));
  Json.value(0.1).value(-std::numeric_limits<double>::min()).value(HUGE_VAL);
  Json.value(true).value("a\"b").value(std::optional<int>()).hex(31).endArray();
  CHECK(Text == "[18446744073709551615,-9223372036854775808,65,0.1,"
                R"(-2.2250738585072014e-308,null,true,"a\"b",null,"0x1f"])");
}

TEST_CASE("JSON breaks lines after the comma, and between documents") {
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.objectLines(1, std::array{1, 2},
                   [&](int Row) { Json.escapedKey("\t").value(Row); });
  Json.endLine();
  Json.beginArray().lineBreak().endArray();
  CHECK(Text == "[\n {\"\\t\": 1},\n {\"\\t\": 2}]\n[\n]");
}
