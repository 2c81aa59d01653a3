llperf_library(Dwarf
  SOURCES
    Abbreviations.cpp
    AddressIndex.cpp
    Batch.cpp
    Context.cpp
    DebugInfo.cpp
    Declarations.cpp
    DwarfFile.cpp
    Forms.cpp
    LineHeader.cpp
    LineTable.cpp
    Memory.cpp
    RangeLists.cpp
    RangeMap.cpp
    Section.cpp
    SplitUnits.cpp
    Unit.cpp
    UnitCode.cpp
  USES Object Support
  LLVM binaryformat debuginfodwarf)
