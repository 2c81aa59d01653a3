add_executable(perf-export
  ExportFeedback.cpp ExportScript.cpp ExportTables.cpp Main.cpp)
target_link_libraries(perf-export PRIVATE
  llperfExport llperfFeedback llperfFleet llperfProfileTool)
