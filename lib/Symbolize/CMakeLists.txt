llperf_library(Symbolize
  SOURCES
    CodeLoader.cpp
    CodeTargets.cpp
    ColdParts.cpp
    JitMapSymbols.cpp
    JitNames.cpp
    KernelLists.cpp
    Module.cpp
    ModuleCache.cpp
    NameIndex.cpp
    ObjectNames.cpp
    ProfileSymbolizer.cpp
    Remedies.cpp
    SourceFiles.cpp
    SourceText.cpp
    Warnings.cpp
  USES Object Dwarf)
