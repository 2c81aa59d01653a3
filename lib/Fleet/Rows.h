// From a profile to the rows that it adds to a store.
#pragma once

#include "Fleet/Tables.h"
#include "Profile/Profile.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace llperf::fleet {

/// All the rows of one recording. They refer to no others.
struct ProfileRows {
  RowId Id = 0;
  std::string Day;
  /// JSON Lines, by table.
  std::array<std::string, AllTables.size()> Lines;
};

/// Gives Add the rows of each recording in Data that has samples. Data comes
/// from loadForStore. One that has no date is taken to be of DefaultDate.
llvm::Error
forEachRecording(const Profile &Data, const Labels &Labelled,
                 int64_t DefaultDate,
                 llvm::function_ref<llvm::Error(const ProfileRows &)> Add);

} // namespace llperf::fleet
