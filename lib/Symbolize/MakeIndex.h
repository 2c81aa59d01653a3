#pragma once

#include "Object/SearchOptions.h"
#include "Support/BuildId.h"
#include "Support/Error.h"
#include "Support/Runtime.h"

#include <span>

namespace llperf {

/// Puts the files with one build id together, such as a stripped program and
/// its debug file. A file that has none, or cannot be read, stands alone.
std::vector<std::vector<std::string>>
groupByBuildId(std::span<const std::string> Paths);

/// Indexes a binary, with all its files that the search finds, into
/// Search.IndexDir. Path and Id are as for ModuleCache::open. An index that was
/// made from richer files is left in place. Gives the index's path.
llvm::Expected<std::string> makeIndex(const std::string &Path,
                                      const BuildId &Id, SearchOptions Search,
                                      const Runtime &Run);

} // namespace llperf
