#pragma once

#include "Support/Error.h"

#include <string>
#include <string_view>

namespace llperf {

/// Makes the folders that Path needs, and puts a file there whole or not at
/// all. Of several processes that do so at once, the last one's file stays.
/// The error is a whole message.
llvm::Error writeWholeFile(const std::string &Path, std::string_view Bytes);

} // namespace llperf
