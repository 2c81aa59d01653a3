llperf_library(PerfData USES Support)
