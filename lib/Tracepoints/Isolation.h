// libtraceevent trusts its input: a damaged format can make it crash or spin.
// It also keeps its parser's state in globals. So it runs in processes of its
// own, where a fault costs only the text of one event.
#pragma once

#include "Support/Parallel.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace llperf {

constexpr size_t LongestIsolatedResult = 1 << 20;

/// Runs jobs in child processes, up to Processes at once. Run takes no lock but
/// the allocator's, and what it changes is lost.
///
/// Groups holds a number for each job, and equal ones stand together. If a job
/// crashes, takes a second or gives too long a result, its whole group gives
/// nothing.
std::vector<std::optional<std::string>>
runIsolated(std::span<const uint32_t> Groups, Workers Processes,
            llvm::function_ref<std::string(size_t Job)> Run);

} // namespace llperf
