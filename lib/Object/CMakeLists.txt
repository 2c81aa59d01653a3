llperf_library(Object
  SOURCES
    ElfImage.cpp
    MappedFile.cpp
    Relocate.cpp
    Unpack.cpp
  USES Support
  LLVM object
  LINK PkgConfig::ISAL PkgConfig::LZMA PkgConfig::ZSTD)
