llperf_library(Report USES View)
