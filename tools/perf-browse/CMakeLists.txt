add_executable(perf-browse Curses.cpp Main.cpp Replay.cpp Spool.cpp)
target_link_libraries(perf-browse PRIVATE
  llperfBrowse llperfProfileTool PkgConfig::CURSES)
