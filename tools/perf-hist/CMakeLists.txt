add_executable(perf-hist Main.cpp ShowSummary.cpp ShowTimeline.cpp)
target_link_libraries(perf-hist PRIVATE llperfProfileTool)
