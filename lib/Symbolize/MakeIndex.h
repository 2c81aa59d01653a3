#pragma once

#include "Object/SearchOptions.h"
#include "Support/BuildId.h"
#include "Support/Error.h"
#include "Support/Runtime.h"

namespace llperf {

/// Indexes a binary, with all its files that the search finds, into
/// Search.IndexDir. Path and Id are as for ModuleCache::open. An index that was
/// made from richer files is left in place. Gives the index's path.
llvm::Expected<std::string> makeIndex(const std::string &Path,
                                      const BuildId &Id, SearchOptions Search,
                                      const Runtime &Run);

} // namespace llperf
