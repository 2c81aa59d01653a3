llperf_library(Symbolize USES Object Dwarf)
