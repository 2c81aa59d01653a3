# The target `package`, which makes a .deb of the tools, one of the library,
# and one of what building against that needs.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/FinishPackage.cmake)
set(CPACK_PACKAGE_CONTACT ${PROJECT_NAME} CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "fast tools that analyze what perf record writes")
set(CPACK_PACKAGE_DESCRIPTION
  "Reports, annotates, exports and compares the recordings of Linux perf, and
turns addresses into functions and lines. It never names an address from the
wrong binary, and says why when it cannot name one.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The two libraries are loaded on first use, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS
  "linux-perf, libdebuginfod1, libtraceevent1")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME llperf)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libllperf1)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
  "This package holds libllperf, which gives other programs those names and stacks.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libllperf-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libllperf1 (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "This package holds the header of libllperf, and examples in C and Python.")
include(CPack)
