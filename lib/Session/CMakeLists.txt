llperf_library(Session
  SOURCES
    Session.cpp
  USES Ingest Symbolize)
