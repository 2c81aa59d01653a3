// What is unpacked in one go: kernel modules, MiniDebugInfo and .debug_frame.
#ifndef LLPERF_OBJECT_UNPACK_H
#define LLPERF_OBJECT_UNPACK_H

#include "Object/MappedFile.h"

namespace llperf {

struct ElfSection;

/// What is inside an xz, zstd or gzip file. Any other comes back as it is.
llvm::Expected<MappedFile> unpack(MappedFile File);

/// Section is compressed.
llvm::Expected<std::string> unpack(const ElfSection &Section);

} // namespace llperf

#endif
