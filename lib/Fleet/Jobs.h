// What perf-query does with a store.
#pragma once

#include "Fleet/Sql.h"
#include "Support/Runtime.h"

namespace llperf::fleet {

/// The sum of the profiles that are selected.
llvm::Expected<Profile> query(const Store &From, EngineKind Kind,
                              const Selection &Wanted, const Runtime &Run);

/// Has the engine rewrite each day that is in several pieces as one compaction.
/// Of Wanted, only the times count, and they choose whole days.
llvm::Error compact(const Store &From, EngineKind Kind, const Selection &Wanted,
                    const Runtime &Run);

/// The script that one of those would run now.
llvm::Expected<std::string> scriptFor(const Store &From, EngineKind Kind,
                                      const Selection &Wanted, bool Compacts,
                                      const Runtime &Run);

} // namespace llperf::fleet
