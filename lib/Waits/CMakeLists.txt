llperf_library(Waits USES Profile)
