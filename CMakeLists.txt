cmake_minimum_required(VERSION 3.20)
project(llperf VERSION 0.1.0 LANGUAGES C CXX)

option(LLPERF_WERROR "Treat compiler warnings as errors" OFF)
option(LLPERF_TESTS "Define the test targets, where their tools are found" ON)
option(LLPERF_PRECOMPILE "Precompile common headers (hides missing includes)" OFF)
set(LLPERF_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Targets)

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(utils/fuzzers)
if(LLPERF_TESTS)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
