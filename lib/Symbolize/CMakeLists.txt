llperf_library(Symbolize USES Dwarf Index Object)
