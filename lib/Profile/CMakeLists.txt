llperf_library(Profile
  SOURCES
    CountTables.cpp
    InputWarnings.cpp
    MappedObject.cpp
    Merge.cpp
    SavedReader.cpp
    SavedWriter.cpp
    Verify.cpp
    ZstdText.cpp
  USES Support
  LINK PkgConfig::ZSTD)
target_link_libraries(llperfProfile PRIVATE simdjson::simdjson)
