add_executable(perf-annotate Main.cpp)
target_link_libraries(perf-annotate PRIVATE llperfAnnotate llperfProfileTool)
