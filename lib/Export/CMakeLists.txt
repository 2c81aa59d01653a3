llperf_library(Export SOURCES Folded.cpp USES Report Support)
