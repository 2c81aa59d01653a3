// The values of the options that select samples, written as for perf.
#pragma once

#include "Profile/Query.h"
#include "Support/Error.h"

#include <string>
#include <vector>

namespace llperf {

/// `a,b(int, int),file://PATH`. A comma inside brackets is part of its name,
/// and a file holds a name on each line.
llvm::Error parseNames(llvm::StringRef Text, std::vector<std::string> &Names);

/// Process or thread numbers, in the same form.
llvm::Error parseTaskIds(llvm::StringRef Text, std::vector<int32_t> &Ids);

/// `0,2-3`
llvm::Error parseCpus(llvm::StringRef Text, std::vector<uint32_t> &Cpus);

/// Ranges of seconds with spaces between them, on the recording's clock
/// (`1.5,2 3,`) or from its start (`+2,+3.5`), or shares of the recording with
/// commas between them (`10%/2,50%-60%`).
llvm::Error parseTimes(llvm::StringRef Text, TimeSelection &When);

} // namespace llperf
