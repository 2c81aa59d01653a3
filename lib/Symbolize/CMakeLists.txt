llperf_library(Symbolize
  SOURCES
    CodeLoader.cpp
    CodeTargets.cpp
    JitMapSymbols.cpp
    JitNames.cpp
    KernelLists.cpp
    Module.cpp
    ModuleCache.cpp
    NameIndex.cpp
    NameJoiner.cpp
    ObjectNames.cpp
    ProfileSymbolizer.cpp
    Remedies.cpp
    SourceText.cpp
    Warnings.cpp
  USES Object Dwarf)
