add_executable(perf-diff DiffOptions.cpp Main.cpp)
target_link_libraries(perf-diff PRIVATE llperfDiff llperfProfileTool)
