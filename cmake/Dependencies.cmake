# LLVM's package accepts no version range, so try each release, newest first.
# -DLLVM_DIR=... picks one.
if(NOT LLVM_DIR)
  foreach(major 22 21 20 19)
    find_path(LLPERF_LLVM_DIR LLVMConfig.cmake NO_DEFAULT_PATH NO_CACHE
      PATHS /usr/lib/llvm-${major} /usr/lib64/llvm${major}
            /usr/lib/llvm${major} /usr/lib/llvm/${major}
      PATH_SUFFIXES lib/cmake/llvm lib64/cmake/llvm)
    if(LLPERF_LLVM_DIR)
      set(LLVM_DIR ${LLPERF_LLVM_DIR} CACHE PATH "LLVM's CMake folder" FORCE)
      break()
    endif()
  endforeach()
endif()
find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 22)
  message(FATAL_ERROR "llperf needs LLVM 19 to 22, but ${LLVM_DIR} holds "
                      "${LLVM_PACKAGE_VERSION}. Set LLVM_DIR to another.")
endif()
message(STATUS "Using LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")

find_package(Threads REQUIRED)
find_package(absl REQUIRED CONFIG)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)
