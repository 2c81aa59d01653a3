llperf_library(Support
  LLVM demangle
  LINK absl::btree absl::flat_hash_map absl::flat_hash_set PkgConfig::ZSTD Threads::Threads)
