llperf_library(Object
  SOURCES
    Debuginfod.cpp
    EhFrame.cpp
    ElfImage.cpp
    ElfSymbols.cpp
    GivenFiles.cpp
    GoFunctions.cpp
    Inflater.cpp
    JitCode.cpp
    JitDump.cpp
    Kallsyms.cpp
    MappedFile.cpp
    ObjectFiles.cpp
    Plt.cpp
    Relocate.cpp
    RunningSystem.cpp
    SearchPaths.cpp
    SymbolTable.cpp
    Unpack.cpp
  USES Support
  LLVM object
  LINK PkgConfig::ISAL PkgConfig::LZMA ${CMAKE_DL_LIBS})
