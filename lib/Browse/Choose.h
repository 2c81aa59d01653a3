// What the keys that zoom, filter and sort make of the present choices.
#pragma once

#include "Browse/Page.h"

namespace llperf {

/// Nothing for a key that makes no choice. Fails, saying why, if this one
/// cannot be made here.
llvm::Expected<std::optional<Choices>>
choiceFor(const Key &Pressed, const Scene &Now, const Target &At);

/// Keys is a value of --sort.
llvm::Expected<Choices> sortedBy(const std::string &Keys, const Scene &Now);

/// Fails unless the cursor is on a function.
llvm::Expected<Caption> functionAt(const Target &At);

} // namespace llperf
