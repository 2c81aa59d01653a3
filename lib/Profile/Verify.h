#pragma once

#include "Profile/Profile.h"
#include "Support/Error.h"

namespace llperf {

/// Checks what Profile.h promises: that ids refer to rows, and that tables are
/// in order. A failure is a fault of ours, never of the input.
llvm::Error verify(const Profile &Data);

/// Ends the process unless Data passes, but only in builds with assertions.
inline void assertValid([[maybe_unused]] const Profile &Data) {
#ifndef NDEBUG
  if (llvm::Error Broken = verify(Data))
    llvm::report_fatal_error(std::move(Broken));
#endif
}

} // namespace llperf
