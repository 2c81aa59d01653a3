#pragma once

#include "Common/CommandLine.h"

namespace llperf {

/// A handler for `KEY=VALUE`. The value is all that follows the first `=`.
inline CommandLine::Handler labelHandler(
    std::function<llvm::Error(const std::string &Key, const std::string &Value)>
        Take) {
  return [Take = std::move(Take)](llvm::StringRef Given) {
    const auto [Key, Value] = Given.split('=');
    if (Key.trim().empty() || !Given.contains('='))
      return makeError("'" + Given + "' is not KEY=VALUE");
    // A value that comes from a file often brings its line end along.
    return Take(Key.trim().str(), Value.trim().str());
  };
}

} // namespace llperf
