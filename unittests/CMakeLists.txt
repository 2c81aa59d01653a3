find_package(Catch2 QUIET CONFIG)
if(NOT Catch2_FOUND)
  message(STATUS "Catch2 not found: no unit tests")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(llperf-unittests EXCLUDE_FROM_ALL ${sources})
set_target_properties(llperf-unittests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(llperf-unittests PRIVATE .)
# Optimising Catch2's macros takes longer than running the tests does.
target_compile_options(llperf-unittests PRIVATE -O0)
if(LLPERF_PRECOMPILE)
  target_precompile_headers(llperf-unittests PRIVATE
    ${LLPERF_COMMON_HEADERS} Testing.h)
endif()
set_source_files_properties(Testing.cpp PROPERTIES COMPILE_DEFINITIONS
  LLPERF_BUILD_RECORDING="${PROJECT_SOURCE_DIR}/utils/build-recording")

get_property(libraries GLOBAL PROPERTY LLPERF_LIBRARIES)
target_link_libraries(llperf-unittests PRIVATE ${libraries} Catch2::Catch2)
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(llperf-unittests PRIVATE Catch2::Catch2WithMain)
else()
  file(CONFIGURE OUTPUT Main.cpp
    CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  target_sources(llperf-unittests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Main.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/Main.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()
