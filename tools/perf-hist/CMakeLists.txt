add_executable(perf-hist HistOptions.cpp Main.cpp ShowTimeline.cpp)
target_link_libraries(perf-hist PRIVATE llperfProfileTool)
