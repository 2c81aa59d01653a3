llperf_library(Diff USES Export Report)
target_link_libraries(llperfDiff PRIVATE Boost::headers)
