# A script that asks each of the TOOLS in BIN for its manual page and its bash
# completion, and writes them below HELP with the page llperf(1).

cmake_minimum_required(VERSION 3.20)

# perf's own manual pages have these names.
set(taken perf-annotate perf-diff)

file(REMOVE_RECURSE ${HELP})
file(MAKE_DIRECTORY ${HELP}/man1 ${HELP}/completions)
foreach(tool ${TOOLS})
  set(page man1/ll${tool}.1)
  execute_process(COMMAND ${BIN}/${tool} --help=man
    OUTPUT_FILE ${HELP}/${page} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${BIN}/${tool} --help=bash
    OUTPUT_FILE ${HELP}/completions/${tool} COMMAND_ERROR_IS_FATAL ANY)
  if(NOT tool IN_LIST taken)
    file(WRITE ${HELP}/man1/${tool}.1 ".so ${page}\n")
  endif()

  file(READ ${HELP}/${page} text)
  string(REGEX MATCH "NAME\n([^ ]+) \\\\- ([^\n]+)" found "${text}")
  string(APPEND TOOL_LIST ".TP\n.B ${CMAKE_MATCH_1}\n${CMAKE_MATCH_2}; see\n"
                          ".BR ll${CMAKE_MATCH_1} (1)\n")
endforeach()
string(STRIP "${TOOL_LIST}" TOOL_LIST)
configure_file(${CMAKE_CURRENT_LIST_DIR}/llperf.1.in ${HELP}/man1/llperf.1 @ONLY)
