llperf_library(Dwarf
  SOURCES
    Abbreviations.cpp
    AddressIndex.cpp
    Batch.cpp
    Context.cpp
    Cursor.cpp
    DebugInfo.cpp
    Declarations.cpp
    DwarfFile.cpp
    LineTable.cpp
    Memory.cpp
    RangeMap.cpp
    Section.cpp
    SplitUnits.cpp
    Unit.cpp
    UnitCode.cpp
  USES Object Support
  LLVM binaryformat debuginfodwarf
  LINK PkgConfig::ISAL PkgConfig::ZSTD)
