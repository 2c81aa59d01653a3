llperf_library(Keys
  SOURCES
    DataKeys.cpp
    DataSource.cpp
    Events.cpp
    KeyValue.cpp
    Sites.cpp
    SortKey.cpp
  USES Profile)
