// The tables of a store. docs/perf-query.md describes them. Released stores
// must stay readable: never rename a column, or change what it means.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace llperf::fleet {

constexpr int StoreVersion = 1;

enum class StoreTable : uint8_t {
  Objects,
  Locations,
  Stacks,
  Samples,
  Profiles
};
/// In the order in which they are written. A profile or a compaction exists
/// once its file of `profiles` does, so that goes last.
inline constexpr std::array AllTables = {
    StoreTable::Objects, StoreTable::Locations, StoreTable::Stacks,
    StoreTable::Samples, StoreTable::Profiles};

const char *nameOf(StoreTable Table);

struct Column {
  const char *Name;
  /// As each engine spells its type.
  const char *InDuckDb, *InSpark;
};
std::span<const Column> columnsOf(StoreTable Table);

using Labels = std::map<std::string, std::string>;

/// A hash of some content. It has 63 bits, so that it fits a BIGINT, and names
/// a file without a sign.
using RowId = int64_t;
RowId idOf(std::string_view Content);

/// The engines take only UTF-8, so any other byte is written as `\xff`, and so
/// is a backslash before an x.
std::string toColumnText(std::string_view Bytes);
std::string fromColumnText(std::string_view Text);

} // namespace llperf::fleet
