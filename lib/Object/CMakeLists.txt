llperf_library(Object
  USES Support
  LLVM object
  LINK PkgConfig::ISAL PkgConfig::LZMA ${CMAKE_DL_LIBS})
