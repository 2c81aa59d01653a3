llperf_library(Unwind
  SOURCES
    Architecture.cpp
    CallFrameTable.cpp
    Expression.cpp
    FrameProgram.cpp
    StackWalker.cpp
  USES Object)
