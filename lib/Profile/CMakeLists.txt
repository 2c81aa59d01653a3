llperf_library(Profile
  USES Support
  LINK PkgConfig::ZSTD)
target_link_libraries(llperfProfile PRIVATE simdjson::simdjson)
