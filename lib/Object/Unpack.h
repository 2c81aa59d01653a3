// Whole files that are compressed: kernel modules, and MiniDebugInfo.
#ifndef LLPERF_OBJECT_UNPACK_H
#define LLPERF_OBJECT_UNPACK_H

#include "Object/MappedFile.h"

namespace llperf {

/// What is inside an xz, zstd or gzip file. Any other comes back as it is.
llvm::Expected<MappedFile> unpack(MappedFile File);

} // namespace llperf

#endif
