llperf_library(PerfData
  SOURCES
    Attribute.cpp
    Header.cpp
    InputFile.cpp
    RecordStream.cpp
    Recording.cpp
    Records.cpp
    SampleDecoder.cpp
    TracingData.cpp
  USES Support)
