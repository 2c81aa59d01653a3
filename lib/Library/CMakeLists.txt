add_library(llperf SHARED Host.cpp Profiles.cpp Stacks.cpp Symbolizers.cpp)
target_link_libraries(llperf PRIVATE llperfRequests llperfSession)
target_compile_definitions(llperf PRIVATE LLPERF_VERSION="${PROJECT_VERSION}")
# Everything else stays local, so a host's own LLVM never meets ours.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/llperf.map)
target_link_options(llperf PRIVATE LINKER:--version-script=${exports})
set_target_properties(llperf PROPERTIES
  SOVERSION 1 LINK_DEPENDS ${exports}
  PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/llperf.h
  INSTALL_RPATH_USE_LINK_PATH ON)
