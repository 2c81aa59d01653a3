llperf_library(Diff
  SOURCES
    Comparison.cpp
    Distributions.cpp
    FlameGraph.cpp
    Matching.cpp
    Render.cpp
    Runs.cpp
    StableNames.cpp
    Statistics.cpp
  USES Export Report Support)
target_link_libraries(llperfDiff PRIVATE Boost::headers)
