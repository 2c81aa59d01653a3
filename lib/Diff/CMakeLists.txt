llperf_library(Diff
  SOURCES
    Comparison.cpp
    Distributions.cpp
    FlameGraph.cpp
    Json.cpp
    Markdown.cpp
    Matching.cpp
    Runs.cpp
    StableNames.cpp
    Statistics.cpp
    Text.cpp
    Wording.cpp
  USES Export Report)
target_link_libraries(llperfDiff PRIVATE Boost::headers)
