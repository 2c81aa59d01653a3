add_executable(perf-hist HistOptions.cpp Main.cpp)
target_link_libraries(perf-hist PRIVATE llperfProfileTool)
