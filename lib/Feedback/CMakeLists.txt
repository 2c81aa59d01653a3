llperf_library(Feedback USES Disassembly Symbolize View)
