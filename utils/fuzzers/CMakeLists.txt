option(LLPERF_FUZZ "Link the fuzz targets; utils/fuzz sets it" OFF)

# llperf_fuzzer(name Library...) makes fuzz-name from name.cpp. Other sanitized
# builds only compile it, so that it keeps up with the libraries.
function(llperf_fuzzer name)
  if(LLPERF_FUZZ)
    add_executable(fuzz-${name} ${name}.cpp $<TARGET_OBJECTS:llperfFuzzer>)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${name}.cpp)
  endif()
  list(TRANSFORM ARGN PREPEND llperf)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  # Headers that were precompiled for a library do not fit a program.
  if(LLPERF_PRECOMPILE AND NOT LLPERF_FUZZ)
    target_precompile_headers(fuzz-${name} REUSE_FROM llperfPrecompiled)
  endif()
endfunction()

if(NOT LLPERF_SANITIZE MATCHES "address")
  return()
endif()
add_library(llperfFuzzer OBJECT Fuzzer.cpp)

llperf_fuzzer(call-frames Unwind)
llperf_fuzzer(demangle Support)
llperf_fuzzer(elf Dwarf)
llperf_fuzzer(index Index)
llperf_fuzzer(recording Session Export)
llperf_fuzzer(tracepoints Session Export)
llperf_fuzzer(saved-profile Session Export Annotate)
llperf_fuzzer(jitdump Unwind)
llperf_fuzzer(requests Requests)
llperf_fuzzer(symbol-lists Requests)
