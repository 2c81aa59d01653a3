# The system's Python comes first: a version manager's shim starts ten times
# slower, and does not see the distribution's modules.
find_program(LLPERF_PYTHON python3 HINTS /usr/bin)
find_program(LLPERF_LIT NAMES lit lit.py llvm-lit NAMES_PER_DIR
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
if(NOT LLPERF_PYTHON OR NOT LLPERF_LIT)
  message(STATUS "lit not found: no tool tests")
  return()
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(run-lit.in ${PROJECT_BINARY_DIR}/run-lit @ONLY)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
file(CREATE_LINK ${LLPERF_PYTHON} ${CMAKE_CURRENT_BINARY_DIR}/bin/python3
  SYMBOLIC)
