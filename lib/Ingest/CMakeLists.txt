llperf_library(Ingest USES PerfData Tracepoints Profile Object Unwind Waits)
