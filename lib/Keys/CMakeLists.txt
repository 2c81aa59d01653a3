llperf_library(Keys USES Profile)
