// The scripts that the engines run, put together from the files in sql/.
#pragma once

#include "Fleet/Store.h"

#include <optional>

namespace llperf::fleet {

enum class EngineKind : uint8_t { DuckDb, Spark };

struct Selection {
  /// A profile must have each key, with one of its values.
  std::map<std::string, std::set<std::string>> Labelled;
  /// When it began: from Since, and before Until.
  std::optional<int64_t> Since, Until;
  /// The user's own SQL, about the columns of `profiles`.
  std::vector<std::string> Conditions;
  /// A label whose values are added up apart. Empty for none.
  std::string SplitBy;
};

struct ScriptSettings {
  EngineKind Engine = EngineKind::DuckDb;
  /// The path by which the engine reaches the store.
  std::string Root;
  unsigned Threads = 1;
  /// A folder that it may make for what does not fit in memory.
  std::string Spill;
};

/// Days is not empty. Each script prints its rows as lines of JSON that begin
/// with the member `row_of`, and at last one where that is `end`.
std::string queryScript(const ScriptSettings &How, std::span<const Day> Days,
                        const Selection &Wanted);
std::string compactionScript(const ScriptSettings &How,
                             std::span<const Day> Days, RowId Compaction);

} // namespace llperf::fleet
