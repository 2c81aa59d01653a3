#pragma once

#include "Object/MappedFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace llperf {

/// `/src/lib/a.c` for `/src/build/../lib/a.c`, which leads nowhere once the
/// build's folder is gone. With links, they can be two files.
inline std::string withoutDotDots(llvm::StringRef Path) {
  llvm::SmallString<256> Short(Path);
  llvm::sys::path::remove_dots(Short, /*remove_dot_dot=*/true);
  return std::string(Short);
}

/// Nothing if no file is there. An error is a whole message.
inline llvm::Expected<std::optional<MappedFile>>
openSourceFile(const std::string &Path) {
  // Larger files are generated data, which nobody reads beside instructions.
  constexpr size_t LargestSource = size_t(64) << 20;
  if (!FileIdentity::of(Path))
    return std::nullopt;
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  if (File && File->bytes().size() <= LargestSource)
    return std::move(*File);
  return makeError(Path + " is not read as source: " +
                   (File ? "it is larger than the limit of 64 MiB"
                         : llvm::toString(File.takeError())));
}

} // namespace llperf
