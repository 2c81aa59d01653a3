llperf_library(Support
  SOURCES
    BuildId.cpp
    Demangle.cpp
    DemangleCpp.cpp
    DemangleRust.cpp
    Fit.cpp
    Lines.cpp
    OrderedOutput.cpp
    Parallel.cpp
    Spellings.cpp
    Text.cpp
    TextList.cpp
    Timings.cpp
  LLVM demangle
  LINK absl::flat_hash_map absl::flat_hash_set PkgConfig::ZSTD Threads::Threads)
