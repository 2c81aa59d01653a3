llperf_library(Report
  SOURCES
    CallGraphText.cpp
    DataFormats.cpp
    Explain.cpp
    RecordingText.cpp
    TextReport.cpp
  USES View)
