// The folder of a store, and the order in which its files come and go.
//
//     llperf-store.json                    its version
//     TABLE/day=2026-12-01/ID.jsonl.gz     the rows that one profile added
//     TABLE/day=2026-12-01/ID-0.parquet    the first part of one compaction
//
// Hosts take no lock. Each file appears whole, and that of `profiles` last, so
// whoever reads that table first then finds all the rest. Files are removed
// only after a compaction that holds their rows, and only while no query is
// running. A compaction's id is random, so stores can be copied into each
// other.
#pragma once

#include "Fleet/Descriptor.h"
#include "Fleet/Rows.h"
#include "Support/Parallel.h"

#include <set>
#include <vector>

namespace llperf::fleet {

/// What one day holds.
struct Day {
  std::string Date;
  /// There are several after an interruption, or when stores were joined.
  std::set<RowId> Compactions;
  /// The compactions whose rows are now in a newer one.
  std::set<RowId> Replaced;
  /// The profiles that have all their JSON files, and those that lack some
  /// although they have that of `profiles`.
  std::set<RowId> Added, Incomplete;

  bool needsCompaction() const {
    return !Added.empty() || Compactions.size() > 1;
  }
};

class Store {
public:
  /// Makes the folder into a store if it is absent or empty.
  static llvm::Expected<Store> create(const std::string &Path);
  static llvm::Expected<Store> open(const std::string &Path);

  const std::string &path() const { return Path; }
  llvm::Error add(const ProfileRows &Rows) const;

  /// While the result lives, no file is removed.
  Descriptor holdForReading() const;
  /// From First to Last, in order. Days that hold nothing are left out.
  llvm::Expected<std::vector<Day>>
  days(const std::string &First = "",
       const std::string &Last = "9999-99") const;

  /// Looks through what was added to Tables for files that are cut short or
  /// damaged, which DuckDB may take for empty ones. Returns their paths, and
  /// makes their profiles Incomplete.
  std::vector<std::string> setAsideDamaged(Day &Of,
                                           std::span<const StoreTable> Tables,
                                           Workers Threads) const;

  /// Waits for any other compaction, and makes an empty folder for this one's
  /// files. It lasts while the result lives.
  llvm::Expected<Descriptor> beginCompaction() const;
  /// Below the store. An engine writes one table of a day there, as a file or
  /// as a folder of files.
  static std::string stagedPath(const Day &Of, StoreTable Table);
  /// Makes what was staged a compaction that replaces the day's others.
  llvm::Error commit(Day &Of, RowId Compaction) const;
  /// Waits for queries, and removes what the compactions of Days have replaced.
  llvm::Error removeReplaced(std::span<const Day> Days) const;

  /// Below the store.
  static std::string folderOf(StoreTable Table, const Day &Of) {
    return std::string(nameOf(Table)) + "/day=" + Of.Date;
  }
  static constexpr const char *AddedEnding = ".jsonl.gz";

private:
  explicit Store(std::string Path) : Path(std::move(Path)) {}

  llvm::Expected<Descriptor> lock(const char *Name, int How) const;
  llvm::Expected<std::vector<std::string>>
  namesIn(const std::string &Folder) const;
  std::string addedPath(StoreTable Table, const Day &Of, RowId Profile) const {
    return Path + "/" + folderOf(Table, Of) + "/" + std::to_string(Profile) +
           AddedEnding;
  }
  llvm::Expected<Day> readDay(const std::string &Date) const;

  std::string Path;
};

} // namespace llperf::fleet
