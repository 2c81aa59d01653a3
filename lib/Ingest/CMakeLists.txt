llperf_library(Ingest
  SOURCES
    AddressLocator.cpp
    AddressSpaces.cpp
    CodeCatalog.cpp
    CounterDeltas.cpp
    Describe.cpp
    History.cpp
    HotAddresses.cpp
    Ingest.cpp
    JitLoads.cpp
    ObjectRegistry.cpp
    RecordWindow.cpp
    SampleCounter.cpp
    StackReader.cpp
  USES PerfData Profile Object Unwind)
