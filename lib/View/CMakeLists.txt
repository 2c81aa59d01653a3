llperf_library(View
  SOURCES
    CallPaths.cpp
    CallTree.cpp
    Count.cpp
    Filter.cpp
    Gaps.cpp
    KeyTest.cpp
    Options.cpp
    Plan.cpp
    RecordedKeys.cpp
    Report.cpp
  USES Keys)
