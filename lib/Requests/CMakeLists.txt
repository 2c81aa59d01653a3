llperf_library(Requests
  USES Support Object Symbolize
  LLVM symbolize)
