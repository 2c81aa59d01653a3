llperf_library(Requests
  SOURCES
    FrameNamer.cpp
    JsonPrinter.cpp
    LogFilter.cpp
    NameCache.cpp
    ProcessMaps.cpp
    Request.cpp
    Responder.cpp
    SourceContext.cpp
    SymbolLookup.cpp
    Targets.cpp
    TextPrinter.cpp
  USES Support Object Symbolize)
