llperf_library(Profile
  SOURCES
    CountTables.cpp
    Merge.cpp
    Normalize.cpp
    SavedReader.cpp
    SavedWriter.cpp
    ZstdText.cpp
  USES Support
  LINK PkgConfig::ZSTD)
