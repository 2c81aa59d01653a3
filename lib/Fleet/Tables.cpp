#include "Fleet/Tables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

#include <vector>

namespace llperf::fleet {

const char *nameOf(StoreTable Table) {
  constexpr std::array Names = {"objects", "locations", "stacks", "samples",
                                "profiles"};
  return Names[size_t(Table)];
}

std::span<const Column> columnsOf(StoreTable Table) {
  constexpr auto Number = [](const char *Name) {
    return Column{Name, "BIGINT", "BIGINT"};
  };
  constexpr auto Text = [](const char *Name) {
    return Column{Name, "VARCHAR", "STRING"};
  };
  constexpr auto Flag = [](const char *Name) {
    return Column{Name, "BOOLEAN", "BOOLEAN"};
  };
  // clang-format off
  static const std::array<std::vector<Column>, AllTables.size()> Columns = {{
      {Number("id"), Text("name"), Text("path"), Text("build_id"), Text("details")},
      {Number("id"), Number("object"), Text("mode"), Text("position"),
       Text("address"), Flag("is_return"), Text("unresolved"), Flag("doubtful"),
       Text("symbol"), Text("symbol_address"), Number("symbol_size"),
       {"frames",
        "STRUCT(name VARCHAR, file VARCHAR, line BIGINT, col BIGINT)[]",
        "ARRAY<STRUCT<name: STRING, file: STRING, line: BIGINT, col: BIGINT>>"}},
      {Number("id"), Text("event"), Text("comm"), Text("cgroup"), Text("state"),
       Number("parallelism"), Text("ending"), Text("prediction"),
       {"locations", "BIGINT[]", "ARRAY<BIGINT>"}},
      {Number("profile"), Number("stack"), Number("samples"), Number("period"),
       Number("branches"), Number("compaction")},
      {Number("id"), Number("content"), {"started", "TIMESTAMP", "TIMESTAMP_NTZ"},
       Number("duration"), Text("host"),
       {"labels", "MAP(VARCHAR, VARCHAR)", "MAP<STRING, STRING>"},
       Number("samples"), Number("frames"), Flag("damaged"),
       {"events",
        "STRUCT(name VARCHAR, recorded BIGINT, lost BIGINT, details VARCHAR)[]",
        "ARRAY<STRUCT<name: STRING, recorded: BIGINT, lost: BIGINT, details: STRING>>"},
       Number("compaction")},
  }};
  // clang-format on
  return Columns[size_t(Table)];
}

RowId idOf(std::string_view Content) {
  return RowId(llvm::xxh3_64bits(llvm::StringRef(Content)) >> 1);
}

std::string toColumnText(std::string_view Bytes) {
  std::string Text;
  for (llvm::StringRef Rest = Bytes; !Rest.empty();) {
    size_t Sound = Rest.size();
    llvm::json::isUTF8(Rest, &Sound);
    Sound = std::min(Sound, Rest.take_front(Sound).find("\\x"));
    Text += Rest.take_front(Sound);
    if (Sound < Rest.size())
      Text.append("\\x").append(llvm::toHex(Rest.substr(Sound, 1), true));
    Rest = Rest.substr(Sound + 1);
  }
  return Text;
}

std::string fromColumnText(std::string_view Text) {
  std::string Bytes;
  for (llvm::StringRef Rest = Text; !Rest.empty();) {
    const size_t Plain = std::min(Rest.find("\\x"), Rest.size());
    Bytes += Rest.take_front(Plain);
    Rest = Rest.substr(Plain);
    std::string Byte;
    const bool IsEscape =
        Rest.size() >= 4 && llvm::tryGetFromHex(Rest.substr(2, 2), Byte);
    Bytes += IsEscape ? llvm::StringRef(Byte) : Rest.take_front(1);
    Rest = Rest.substr(IsEscape ? 4 : 1);
  }
  return Bytes;
}

} // namespace llperf::fleet
