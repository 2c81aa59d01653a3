llperf_library(Session USES Ingest Symbolize View)
