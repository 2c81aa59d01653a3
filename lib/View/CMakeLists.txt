llperf_library(View USES Keys)
