add_executable(perf-symbolize Main.cpp Options.cpp)
target_link_libraries(perf-symbolize PRIVATE llperfToolCommon llperfRequests)
