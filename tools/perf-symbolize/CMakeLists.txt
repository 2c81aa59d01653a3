add_executable(perf-symbolize Main.cpp Options.cpp)
target_link_libraries(perf-symbolize PRIVATE llperfToolCommon llperfRequests)

# An answer from an index takes less time than loading the C++ runtime does. So
# link that statically where we can, with Abseil, which would load it again.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" LLPERF_HAS_STATIC_RUNTIME)
file(GLOB abseil_archives ${absl_DIR}/../../libabsl_*.a)
if(LLPERF_HAS_STATIC_RUNTIME AND abseil_archives AND NOT LLPERF_SANITIZE)
  target_link_options(perf-symbolize PRIVATE -static-libstdc++ -static-libgcc)
  # After the code that needs them, and before Abseil's shared libraries.
  target_link_libraries(perf-symbolize PRIVATE
    llperfSymbolize llperfIndex llperfDwarf llperfObject llperfSupport
    -Wl,--start-group ${abseil_archives} -Wl,--end-group)
endif()
