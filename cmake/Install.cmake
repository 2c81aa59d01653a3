# What `cmake --install` installs. docs/installing.md lists it for users.
include(GNUInstallDirs)

file(GLOB tools RELATIVE ${PROJECT_SOURCE_DIR}/tools tools/perf-*)
set_target_properties(${tools} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${tools})

# On PATH, these names would hide the tools that they stand in for.
set(stand_ins ${CMAKE_INSTALL_LIBEXECDIR}/llperf)
file(RELATIVE_PATH symbolizer ${CMAKE_INSTALL_FULL_LIBEXECDIR}/llperf
     ${CMAKE_INSTALL_FULL_BINDIR}/perf-symbolize)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
foreach(name addr2line llvm-symbolizer)
  file(CREATE_LINK ${symbolizer} ${PROJECT_BINARY_DIR}/stand-ins/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/stand-ins/${name} DESTINATION ${stand_ins})
endforeach()

set(help ${PROJECT_BINARY_DIR}/help)
add_custom_command(OUTPUT ${help}/man1/llperf.1
  COMMAND ${CMAKE_COMMAND} "-DTOOLS=${tools}" -DHELP=${help}
          -DBIN=$<TARGET_FILE_DIR:perf-hist> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_LIST_DIR}/WriteHelp.cmake
  DEPENDS ${tools} cmake/WriteHelp.cmake cmake/llperf.1.in
  COMMENT "Writing manual pages and bash completion"
  VERBATIM)
add_custom_target(help-files ALL DEPENDS ${help}/man1/llperf.1)
install(DIRECTORY ${help}/man1 TYPE MAN)
install(DIRECTORY ${help}/completions
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion)

# The library. Its files find each other wherever the prefix is moved to.
include(CMakePackageConfigHelpers)
set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/llperf)
install(TARGETS llperf EXPORT llperf
  LIBRARY COMPONENT Library NAMELINK_COMPONENT Development
  PUBLIC_HEADER COMPONENT Development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT llperf NAMESPACE llperf:: FILE llperfConfig.cmake
  DESTINATION ${cmake_package} COMPONENT Development)
write_basic_package_version_file(llperfConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/llperfConfigVersion.cmake
  DESTINATION ${cmake_package} COMPONENT Development)
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/llperf.pc.in llperf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/llperf.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT Development)
install(DIRECTORY examples TYPE DOC USE_SOURCE_PERMISSIONS
  COMPONENT Development)

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
