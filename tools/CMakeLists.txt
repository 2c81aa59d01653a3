llperf_add_subdirectories()
