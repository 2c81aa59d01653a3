llperf_library(Dwarf
  USES Object Support
  LLVM binaryformat debuginfodwarf object)
