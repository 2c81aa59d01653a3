# The flame graph's page becomes one string. It is made when configuring, so
# that clang-tidy finds it without a build, and again when a part changes.
function(llperf_read_page_parts result)
  set(whole "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY
                 CMAKE_CONFIGURE_DEPENDS FlameGraphPage/${name})
    file(READ FlameGraphPage/${name} part)
    string(APPEND whole "${part}")
  endforeach()
  set(${result} "${whole}" PARENT_SCOPE)
endfunction()
llperf_read_page_parts(page page.html)
llperf_read_page_parts(style page.css)
llperf_read_page_parts(script
  text.js names.js profile.js boxes.js pattern.js search.js palette.js graph.js
  strip.js table.js tooltip.js modes.js address.js main.js)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT FlameGraphPage.inc CONTENT [[R"page(@page@)page"]] @ONLY)

llperf_library(Export
  USES View
  LINK PkgConfig::ISAL)
target_include_directories(llperfExport PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(llperfExport SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
