#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace llperf {

/// An error for the user. The message names the file, the cause and what to do.
inline llvm::Error makeError(const llvm::Twine &Message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), Message);
}

} // namespace llperf
