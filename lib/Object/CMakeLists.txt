llperf_library(Object
  SOURCES
    EhFrame.cpp
    ElfImage.cpp
    MappedFile.cpp
    Relocate.cpp
    Unpack.cpp
  USES Support
  LLVM object
  LINK PkgConfig::ISAL PkgConfig::LZMA PkgConfig::ZSTD)
