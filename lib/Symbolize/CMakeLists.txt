llperf_library(Symbolize
  SOURCES
    JitNames.cpp
    KernelLists.cpp
    Module.cpp
    ModuleCache.cpp
    NameIndex.cpp
    ObjectNames.cpp
    ProfileSymbolizer.cpp
    Remedies.cpp
    Warnings.cpp
  USES Object Dwarf)
