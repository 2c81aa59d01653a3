# Each file of sql/ becomes a string. They are made when configuring, so that
# clang-tidy finds them without a build, and again when one changes.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sql sql/*.sql)
set(entries "")
foreach(name ${scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sql/${name})
  file(READ sql/${name} text)
  string(APPEND entries "{\"${name}\", R\"sql(${text})sql\"},\n")
endforeach()
file(CONFIGURE OUTPUT SqlFiles.inc CONTENT "@entries@" @ONLY)

llperf_library(Fleet USES Export Profile)
target_link_libraries(llperfFleet PRIVATE absl::time simdjson::simdjson)
target_include_directories(llperfFleet PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
