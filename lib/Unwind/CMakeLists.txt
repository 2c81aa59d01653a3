llperf_library(Unwind
  SOURCES
    Architecture.cpp
    CallFrameTable.cpp
    Expression.cpp
    StackWalker.cpp
  USES Object)
