// Lines and inlined calls from Go's own table, for code that has no DWARF.
#pragma once

#include "Dwarf/Batch.h"
#include "Dwarf/DebugInfo.h"
#include "Object/GoTable.h"

#include <unordered_map>

namespace llperf::dwarf {

class GoLines {
public:
  explicit GoLines(std::shared_ptr<const GoTable> Given);

  /// Answers the addresses that have no answer yet.
  void lookup(Batch &Requests, Depth Wanted, Workers Threads);
  /// Appends where the frames of the function at Start may change.
  void appendChanges(LinkAddress Start, uint64_t Size,
                     std::vector<uint64_t> &Changes) const;
  /// The same for every function, with its start and end.
  void appendAllChanges(std::vector<uint64_t> &Changes) const;

private:
  class Reader;

  std::shared_ptr<const GoTable> Table;
  /// The code, in slices that threads can share out.
  RangeMap Slices;
  std::mutex Lock;
  /// By the place of their names in the table.
  std::unordered_map<const char *, SourceFile> Files;
  std::unordered_map<const char *, Declaration> Functions;
};

} // namespace llperf::dwarf
