llperf_library(Profile
  SOURCES
    CountTables.cpp
    Merge.cpp
  USES Support)
