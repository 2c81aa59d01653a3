llperf_library(Support
  SOURCES
    BuildId.cpp
    Diagnostics.cpp
    Parallel.cpp
    Timings.cpp
  LINK absl::flat_hash_map absl::flat_hash_set Threads::Threads)
