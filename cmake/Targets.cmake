set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into the tools and into libllperf. With nothing visible by
# default, they are as fast as code for a program alone.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(LLPERF_CCACHE ccache)
if(LLPERF_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${LLPERF_CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang 22 blames us for what libstdc++ 12's stable_sort calls.
  add_compile_options(-Wno-deprecated-declarations)
endif()
# LLVM's package lists libraries that we never call, and each one loaded
# delays start-up.
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(LLPERF_WERROR)
  add_compile_options(-Werror)
endif()
if(LLPERF_SANITIZE)
  add_compile_options(-fsanitize=${LLPERF_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LLPERF_SANITIZE})
endif()

include_directories(${PROJECT_SOURCE_DIR}/lib)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

# Links LLVM components statically, since a program then starts in 2 ms, not 25.
# Some distributions ship only the shared library.
function(llperf_link_llvm target)
  if(TARGET LLVMSupport)
    llvm_map_components_to_libnames(libraries ${ARGN})
    target_link_libraries(${target} PUBLIC ${libraries})
  else()
    target_link_libraries(${target} PUBLIC LLVM)
  endif()
endfunction()

# Outside headers that most files include. Parsing them is a third of a build.
set(LLPERF_COMMON_HEADERS
  <algorithm> <functional> <map> <memory> <mutex> <optional> <span> <string>
  <vector> <absl/container/flat_hash_map.h> <llvm/ADT/STLExtras.h>
  <llvm/Support/Error.h> <llvm/Support/raw_ostream.h>)
if(LLPERF_PRECOMPILE)
  file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
  add_library(llperfPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(llperfPrecompiled PRIVATE absl::flat_hash_map)
  target_precompile_headers(llperfPrecompiled PRIVATE ${LLPERF_COMMON_HEADERS})
endif()

# llperf_library(Name SOURCES a.cpp USES Support LLVM object LINK other::target)
# Without SOURCES, it takes every .cpp file in the folder.
function(llperf_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;LLVM;LINK" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB ARG_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(llperf${name} STATIC ${ARG_SOURCES})
  list(TRANSFORM ARG_USES PREPEND llperf)
  target_link_libraries(llperf${name} PUBLIC ${ARG_USES} ${ARG_LINK})
  llperf_link_llvm(llperf${name} support ${ARG_LLVM})
  set_property(GLOBAL APPEND PROPERTY LLPERF_LIBRARIES llperf${name})
  if(LLPERF_PRECOMPILE)
    target_precompile_headers(llperf${name} REUSE_FROM llperfPrecompiled)
  endif()
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(llperf_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
