#ifndef LLPERF_SYMBOLIZE_SOURCEFILES_H
#define LLPERF_SYMBOLIZE_SOURCEFILES_H

#include "Object/MappedFile.h"

#include <optional>
#include <string>

namespace llperf {

/// Nothing if no file is there. An error is a whole message.
llvm::Expected<std::optional<MappedFile>>
openSourceFile(const std::string &Path);

} // namespace llperf

#endif
