# The target `package`, which makes a .deb.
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
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "linux-perf, libdebuginfod1, libtraceevent1")
include(CPack)
