llperf_library(Session
  SOURCES
    Save.cpp
    Session.cpp
  USES Ingest Symbolize View)
