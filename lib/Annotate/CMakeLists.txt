llperf_library(Annotate USES Disassembly View)
