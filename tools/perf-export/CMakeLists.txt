add_executable(perf-export Main.cpp)
target_link_libraries(perf-export PRIVATE llperfExport llperfProfileTool)
