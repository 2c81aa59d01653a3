// Compressed files and sections, within the limits on their inflated size.
// Errors give only the cause.
#pragma once

#include "Object/ElfImage.h"

namespace llperf {

/// What is inside an xz, zstd or gzip file. Any other comes back as it is.
llvm::Expected<MappedFile> unpack(MappedFile File);

/// For a compressed section, whose claimed size is then safe to allocate.
llvm::Expected<std::unique_ptr<Inflater>>
startUnpacking(const ElfImage &Image, const ElfSection &Section);

/// The whole of a compressed section.
llvm::Expected<std::string> unpack(const ElfImage &Image,
                                   const ElfSection &Section);

} // namespace llperf
