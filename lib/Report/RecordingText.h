// --header, --stats, --tasks and --threads, laid out as perf does.
#pragma once

#include "Profile/Profile.h"

#include "llvm/Support/raw_ostream.h"

namespace llperf {

void writeHeaders(llvm::raw_ostream &Out, const Profile &Data);

/// Counts of records by type and of samples by event, over all inputs.
void writeStats(llvm::raw_ostream &Out, const Profile &Data, bool SkipsEmpty);

// For a profile that was loaded with its tasks.
void writeTasks(llvm::raw_ostream &Out, const Profile &Data, bool WithMappings);
bool hasThreadCounts(const Profile &Data);
/// A table for each input that has any.
void writeThreadCounts(llvm::raw_ostream &Out, const Profile &Data);

} // namespace llperf
