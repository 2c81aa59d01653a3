llperf_library(Unwind USES Object)
