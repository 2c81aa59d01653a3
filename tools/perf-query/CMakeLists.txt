add_executable(perf-query Main.cpp)
target_link_libraries(perf-query PRIVATE llperfFleet llperfToolCommon)
