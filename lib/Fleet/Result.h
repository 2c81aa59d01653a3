// From the rows that a query's script prints to a profile.
#pragma once

#include "Profile/Profile.h"
#include "Support/Error.h"

#include <memory>

namespace llperf::fleet {

class QueryResult {
public:
  /// Name is the store's, and SplitBy as in Selection.
  QueryResult(std::string Name, std::string SplitBy);
  ~QueryResult();

  llvm::Error addRow(std::string_view Line);
  /// The same rows give the same profile, in whatever order they came. Fails if
  /// they do not hold all the samples that their profiles claim.
  llvm::Expected<Profile> finish() &&;

private:
  struct State;
  std::unique_ptr<State> Self;
};

/// Of the row that a compaction prints for each day.
llvm::Error checkCompaction(std::string_view Line, const std::string &Name);

} // namespace llperf::fleet
