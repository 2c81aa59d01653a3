llperf_library(Browse USES Annotate Report Session)
