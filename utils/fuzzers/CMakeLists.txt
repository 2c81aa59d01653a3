# llperf_fuzzer(name Library...) makes fuzz-name from name.cpp.
function(llperf_fuzzer name)
  add_executable(fuzz-${name} ${name}.cpp $<TARGET_OBJECTS:llperfFuzzer>)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  list(TRANSFORM ARGN PREPEND llperf)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
endfunction()

# CI's sanitized build links them too, so that they keep up with the libraries.
if(NOT LLPERF_SANITIZE MATCHES "address" OR NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  return()
endif()
add_library(llperfFuzzer OBJECT Fuzzer.cpp)

llperf_fuzzer(call-frames Unwind)
llperf_fuzzer(demangle Support)
llperf_fuzzer(elf Dwarf)
llperf_fuzzer(index Index)
llperf_fuzzer(recording Session Export Report)
llperf_fuzzer(tracepoints Session Export Report)
llperf_fuzzer(saved-profile Session Export Report Annotate)
llperf_fuzzer(jitdump Unwind)
llperf_fuzzer(requests Requests)
llperf_fuzzer(symbol-lists Requests)
