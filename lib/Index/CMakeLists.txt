llperf_library(Index USES Dwarf Object)
