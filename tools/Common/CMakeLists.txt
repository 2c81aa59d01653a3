llperf_library(ToolCommon
  SOURCES
    BashCompletion.cpp
    CommandLine.cpp
    Exhaustion.cpp
    HelpText.cpp
    ManualPage.cpp
    Output.cpp
    Pager.cpp
    PerfConfig.cpp
    ProgressLine.cpp
    Signals.cpp
    Terminal.cpp
    Tool.cpp
  USES Object Support)
target_link_libraries(llperfToolCommon PRIVATE CLI11::CLI11)
target_include_directories(llperfToolCommon PUBLIC ${PROJECT_SOURCE_DIR}/tools)
set_source_files_properties(ManualPage.cpp Tool.cpp PROPERTIES
  COMPILE_DEFINITIONS LLPERF_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 takes long, and it runs once.
set_source_files_properties(CommandLine.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

llperf_library(ProfileTool
  SOURCES
    AnnotateOptions.cpp
    Heap.cpp
    HistOptions.cpp
    ProfileOptions.cpp
    SaveProfile.cpp
    Selection.cpp
    StartBrowser.cpp
  USES Report Session ToolCommon)
